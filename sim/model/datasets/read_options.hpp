#pragma once

#include <optional>
#include <string>

namespace lockstep::inline model {

/// The user's settings for reading data files and manifests.
struct ReadOptions {
  std::optional<char> csv_separator;
  bool csv_header = true;
  std::string rows_column;  ///< The heading of a manifest's row counts; empty to look for one.

  friend bool operator==(const ReadOptions&, const ReadOptions&) = default;
};

}  // namespace lockstep::inline model
