// The libFuzzer targets for what `explain` reads. Each describes the bug that it found, or gives
// "".
#pragma once

#include <string>
#include <string_view>

namespace lockstep::fuzz {

/// The input is a log. It must be explained alike however it is cut into pieces.
std::string explain_log(std::string_view input);

/// The input is the dumps of up to four ranks, parted by "\n----\n".
std::string explain_dumps(std::string_view input);

}  // namespace lockstep::fuzz
