// Counts a Parquet file from its footer alone.
#pragma once

#include "sim/datasets/bytes.hpp"
#include "sim/datasets/formats.hpp"

namespace lockstep {

bool starts_like_parquet(Bytes& file);
bool ends_like_parquet(Bytes& file);

/// The sum over the row groups, which is what readers yield: the footer's own total can be wrong.
FileRows parquet_rows(Bytes& file);

}  // namespace lockstep
