// Counts CSV and TSV as pandas reads them by default: the first row is a header, blank lines are no
// rows, and a quote is special only at the start of a field.
#pragma once

#include "sim/model/datasets/byte_stream.hpp"
#include "sim/model/datasets/read_options.hpp"

namespace lockstep::inline model {

/// Unless `options` names the separator, it is the one in the first row, or else `usual`.
Count csv_rows(ByteStream& text, char usual, const ReadOptions& options);

}  // namespace lockstep::inline model
