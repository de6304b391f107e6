// Counts a Parquet file from its footer alone.
#pragma once

#include "sim/model/datasets/bytes.hpp"
#include "sim/model/datasets/formats.hpp"

namespace lockstep::inline model {

bool starts_like_parquet(Bytes& file);
bool ends_like_parquet(Bytes& file);

/// Sums the row groups, which is what readers yield. The footer's own total can be wrong.
FileRows parquet_rows(Bytes& file);

}  // namespace lockstep::inline model
