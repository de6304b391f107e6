// Row counts as people type them.
#pragma once

#include <string_view>

#include "sim/base/value.hpp"

namespace lockstep::inline model {

/// Like parse_number, but 1e6, 1.5e6 and 1_000_000 are whole numbers too. It rejects 000 and 001,
/// which come from splitting 1,000,001 at its commas.
Value parse_row_count(std::string_view text);

/// How the commas of a list of row counts read.
enum class Grouping {
  sources,
  likely_sources,  ///< As 281,167, which could also be one number.
  ambiguous,       ///< As 1,281,167.
};

Grouping grouping_of(std::string_view list);

/// Throws an InputError that shows both spellings, if the list is ambiguous.
void refuse_ambiguous_rows(std::string_view list);

}  // namespace lockstep::inline model
