#include <charconv>
#include <iterator>
#include <lockstep/core/reference.hpp>
#include <lockstep/core/resume.hpp>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <tuple>
#include <unordered_map>

namespace lockstep {
namespace {

using detail::require;

std::optional<Count> parse_start(std::string_view text) {
  Count start = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, start);
  if (parsed.ec != std::errc{} || parsed.ptr != end) return std::nullopt;
  return start;
}

}  // namespace

Remainder::Remainder(std::span<const Count> rows, std::span<const CheckpointKey> keys)
    : rows_(rows.size()) {
  detail::total_rows(rows);
  for (const CheckpointKey& key : keys) {
    require(key.source >= 0 && key.source < std::ssize(rows) && key.start >= 0 &&
                key.last >= key.start - 1 && key.last < rows[key.source],
            "a checkpoint key lies outside its source");
  }
  std::vector<CheckpointKey> sorted(keys.begin(), keys.end());
  std::sort(sorted.begin(), sorted.end(), [](const CheckpointKey& a, const CheckpointKey& b) {
    return std::tie(a.source, a.start, a.last) < std::tie(b.source, b.start, b.last);
  });

  auto key = sorted.begin();
  for (Count source = 0; source < std::ssize(rows); ++source) {
    first_interval_.push_back(intervals_.size());
    Count next_row = 0;
    const auto keep_until = [&](Count end) {
      if (next_row >= end) return;
      intervals_.push_back({source, next_row, end});
      positions_.push_back(rows_[source]);
      rows_[source] += end - next_row;
    };
    for (; key != sorted.end() && key->source == source; ++key) {
      keep_until(key->start);
      next_row = key->last + 1;
    }
    keep_until(rows[source]);
  }
  first_interval_.push_back(intervals_.size());
}

std::size_t Remainder::locate(const Interval& planned) const {
  require(planned.source >= 0 && planned.source < std::ssize(rows_) && planned.start >= 0 &&
              planned.end <= rows_[planned.source],
          "an interval lies outside the rows that remain");
  const Count* positions = positions_.data();
  const Count* after =
      std::upper_bound(positions + first_interval_[planned.source],
                       positions + first_interval_[planned.source + 1], planned.start);
  return static_cast<std::size_t>(after - positions) - 1;
}

ImportedCheckpoint import_checkpoint(std::span<const std::string> source_names,
                                     std::span<const std::pair<std::string, Count>> state) {
  constexpr Count kAmbiguous = -1;
  std::unordered_map<std::string_view, Count> sources;
  for (Count source = 0; source < std::ssize(source_names); ++source) {
    const auto [entry, is_new] = sources.emplace(source_names[source], source);
    if (!is_new) entry->second = kAmbiguous;
  }

  ImportedCheckpoint imported;
  for (const auto& [text, last] : state) {
    const std::string_view key = text;
    const std::size_t colon = key.rfind(':');  // Names may hold colons too.
    const auto source = colon == key.npos ? sources.end() : sources.find(key.substr(0, colon));
    const auto start = source == sources.end() ? std::nullopt : parse_start(key.substr(colon + 1));
    if (!start) {
      imported.unmatched.push_back(text);
    } else if (source->second == kAmbiguous) {
      throw std::invalid_argument("the key '" + text + "' fits several sources of that name");
    } else {
      imported.keys.push_back({source->second, *start, last});
    }
  }
  return imported;
}

}  // namespace lockstep
