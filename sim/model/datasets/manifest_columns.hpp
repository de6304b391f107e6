// The many ways in which people head a manifest's columns and write its counts.
#pragma once

#include <lockstep/core/shape.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::inline model {

/// "Total" and the like, where a file's name should be.
bool is_total(std::string_view name);

/// Where among the headings each thing is.
struct Columns {
  std::optional<std::size_t> name;
  std::optional<std::size_t> rows;
  std::optional<std::size_t> rival_rows;  ///< A second column with as good a claim.
  std::optional<std::size_t> entry;
  std::optional<std::size_t> begins_empty;
};

/// `rows_column` is the heading that the user chose for the rows, or empty. A heading such as
/// `length`, `size` or `bytes` is never taken for the rows unless it was chosen.
Columns find_columns(const std::vector<std::string>& headings, std::string_view rows_column);

/// 1200, "1,200", "1 200", "1200.0" and so on, but nothing that may be rounded or read two ways.
/// "1.200" is read only where the file shows that `points_group` thousands.
std::optional<Count> written_count(std::string_view text, bool points_group = false);

}  // namespace lockstep::inline model
