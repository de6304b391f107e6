// Recognises the column headings and number formats that people use in manifests.
#pragma once

#include <lockstep/core/shape.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::inline model {

/// Whether a name cell says "Total" or the like instead of naming a file.
bool is_total(std::string_view name);

/// The position of each recognised column among the headings.
struct Columns {
  std::optional<std::size_t> name;
  std::optional<std::size_t> rows;
  std::optional<std::size_t> rival_rows;  ///< A second, equally likely column of row counts.
  std::optional<std::size_t> entry;
  std::optional<std::size_t> begins_empty;
};

/// `rows_column` is the heading that the user chose for the rows, or empty. A heading such as
/// `length`, `size` or `bytes` is never taken for the rows unless it was chosen.
Columns find_columns(const std::vector<std::string>& headings, std::string_view rows_column);

/// Parses 1200, "1,200", "1 200" or "1200.0", but nothing that is fractional or ambiguous.
/// "1.200" is accepted only with `points_group`, which says that points separate thousands.
std::optional<Count> written_count(std::string_view text, bool points_group = false);

}  // namespace lockstep::inline model
