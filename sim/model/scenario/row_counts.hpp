// Row counts as people type them.
#pragma once

#include <string_view>

#include "sim/base/value.hpp"

namespace lockstep::inline model {

/// Like parse_number, but 1e6, 1.5e6 and 1_000_000 are whole numbers too. It rejects 000 and 001,
/// which come from splitting 1,000,001 at its commas.
Value parse_row_count(std::string_view text);

/// Whether a list such as 1,281,167 could have been meant as one number.
bool looks_like_one_number(std::string_view list);

}  // namespace lockstep::inline model
