// Finds any of a few dozen phrases in a text, at the speed of memory.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace lockstep::explain {

/// It looks at 8 bytes in every fourth place. A phrase of kShortestMarker bytes covers one of those
/// samples wherever it stands, so a table of its first four samples finds it.
class MarkerSearch {
 public:
  static constexpr std::size_t kShortestMarker = 11;

  /// The phrases must outlive the search.
  explicit MarkerSearch(const std::vector<std::string_view>& markers);

  /// Where a marker begins, at or after `from`, or npos. No marker ends before that place.
  std::size_t find(std::string_view text, std::size_t from) const;

 private:
  struct Sample {
    std::uint64_t bytes = 0;
    std::size_t offset = 0;
    std::string_view marker;
  };

  std::vector<Sample> samples_;
  std::vector<std::uint8_t> may_match_;  ///< By the hash of 8 bytes.
};

}  // namespace lockstep::explain
