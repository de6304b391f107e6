// Counts the lines of JSON Lines that are not blank. Parsing them would take many times as long, so
// only the two ends of each are checked, and all the brackets of an unfinished last one.
#pragma once

#include "sim/datasets/byte_stream.hpp"

namespace lockstep {

/// Where the file `may_be_document`, as any `.json` may, one that looks it is refused: it is not
/// one row, and there is no telling how many.
Count json_lines_rows(ByteStream& text, bool may_be_document);

}  // namespace lockstep
