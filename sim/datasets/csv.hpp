// Counts CSV and TSV as pandas reads them by default: the first row is a header, blank lines are no
// rows, and a quote is special only at the start of a field.
#pragma once

#include "sim/datasets/byte_stream.hpp"

namespace lockstep {

/// The separator is the commonest in the header, and `usual` where that does not decide.
Count csv_rows(ByteStream& text, char usual);

}  // namespace lockstep
