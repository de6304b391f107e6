#include "sim/base/names.hpp"

#include <fmt/format.h>

#include <numeric>
#include <vector>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace lockstep::inline base {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string_view> nearest(std::string_view name,
                                        std::span<const std::string_view> known,
                                        std::size_t max_edits) {
  const std::string typed = lowercase(name.substr(0, 64));
  std::optional<std::string_view> best;
  for (const std::string_view candidate : known) {
    // "workers" means "num_workers", though they are many edits apart.
    const bool is_part = typed.size() >= 4 && candidate.find(typed) != candidate.npos;
    const std::size_t edits = std::min(edit_distance(typed, candidate), is_part ? 3 : SIZE_MAX);
    if (edits > max_edits) continue;
    best = candidate;
    if (edits == 0) break;
    max_edits = edits - 1;
  }
  return best;
}

void unknown_name(std::string_view what, std::string_view name,
                  std::span<const std::string_view> known) {
  constexpr std::size_t kMostListed = 16;
  std::string message = fmt::format("unknown {} {}", what, in_quotes(name));
  if (const auto guess = nearest(name, known, std::max<std::size_t>(3, name.size() * 2 / 3))) {
    message += fmt::format("; did you mean '{}'?", *guess);
  }
  if (!known.empty() && known.size() <= kMostListed) {
    message += fmt::format(" (choose from {})", fmt::join(known, ", "));
  }
  throw InputError(message);
}

}  // namespace lockstep::inline base
