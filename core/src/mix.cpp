#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <lockstep/core/mix.hpp>
#include <numeric>
#include <queue>
#include <stdexcept>
#include <string>
#include <utility>

namespace lockstep {
namespace {

using detail::require;

/// Holds the product of two counts.
using Product = __uint128_t;

constexpr Count kLargestCount = std::numeric_limits<Count>::max();

void validate_mix(std::span<const Count> source_rows, std::span<const double> weights) {
  using std::to_string;
  if (weights.size() != source_rows.size()) {
    throw std::invalid_argument("a mix needs a weight for each source, but the sources number " +
                                to_string(source_rows.size()) + " and the weights " +
                                to_string(weights.size()));
  }
  for (std::size_t source = 0; source < weights.size(); ++source) {
    require(source_rows[source] >= 0, "rows must not be negative");
    const double weight = weights[source];
    const char* fault = nullptr;
    if (weight > 0 && source_rows[source] == 0) fault = " is above 0, but that source has no rows";
    if (weight < 0) fault = " is negative";
    if (!std::isfinite(weight)) fault = " is not finite";
    if (fault != nullptr)
      throw std::invalid_argument("the weight of source " + to_string(source) + fault);
  }
  require(std::ranges::any_of(weights, [](double weight) { return weight > 0; }),
          "a mix needs a source whose weight is above 0");
}

Count rows_together(std::span<const Count> source_rows) {
  Count total = 0;
  for (const Count rows : source_rows) {
    require(rows >= 0, "rows must not be negative");
    require(rows <= kLargestCount - total, "the sources' rows must add up to less than 2^63");
    total += rows;
  }
  return total;
}

/// Scales the weights by a power of two, so that the largest fills 64 bits. That rounds nothing but
/// what lies below the last bit, and so every machine gets the same numbers.
std::vector<Product> whole_weights(std::span<const double> weights) {
  const int shift = 63 - std::ilogb(std::ranges::max(weights));
  std::vector<Product> whole;
  whole.reserve(weights.size());
  for (const double weight : weights)
    whole.push_back(static_cast<std::uint64_t>(std::ldexp(weight, shift)));
  return whole;
}

/// Rounds each share down, and gives the rows that are left to the sources that lost the most.
std::vector<Count> apportion(Count rows, const std::vector<Product>& weights) {
  const Product total = std::accumulate(weights.begin(), weights.end(), Product{0});
  std::vector<Count> shares;
  std::vector<Product> lost;
  Count left = rows;
  for (const Product weight : weights) {
    shares.push_back(static_cast<Count>(weight * rows / total));
    lost.push_back(weight * rows % total);
    left -= shares.back();
  }
  std::vector<std::size_t> by_loss(weights.size());
  std::iota(by_loss.begin(), by_loss.end(), 0);
  std::ranges::sort(by_loss, [&](std::size_t one, std::size_t other) {
    return lost[one] != lost[other] ? lost[one] > lost[other] : one < other;
  });
  for (Count place = 0; place < left; ++place) ++shares[by_loss[place]];
  return shares;
}

}  // namespace

MixOrder::MixOrder(std::span<const Count> source_rows, std::span<const double> weights,
                   std::optional<Count> rows)
    : source_rows_(source_rows.begin(), source_rows.end()),
      rows_(rows ? *rows : rows_together(source_rows)) {
  validate_mix(source_rows, weights);
  require(rows_ >= 1, "an epoch of a mix must have at least one row");
  shares_ = apportion(rows_, whole_weights(weights));
  group_sources();
}

// The two smallest groups are joined until one is left, as in Huffman's code. Each group rounds by
// at most half a row, and a source bears that in proportion to its part of the group. Going up from
// a source, the groups grow at least as the Fibonacci numbers do, so its errors add up to
// under 1.7.
void MixOrder::group_sources() {
  using Entry = std::pair<Count, std::size_t>;  // A group's rows, and its index.
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> smallest;
  for (const Count share : shares_) {
    if (share > 0) smallest.emplace(share, groups_.size());
    groups_.push_back({.rows = share});
  }
  while (smallest.size() > 1) {
    const Entry first = smallest.top();
    smallest.pop();
    const Entry second = smallest.top();
    smallest.pop();
    smallest.emplace(first.first + second.first, groups_.size());
    groups_.push_back({first.first + second.first, first.second, second.second});
  }
  whole_ = smallest.top().second;
}

/// Of a group's first `rows` rows, its first half gives its even part, rounded to the nearest row.
Count MixOrder::rows_of_first_half(const Group& group, Count rows) const {
  const Product part = static_cast<Product>(rows) * groups_[group.first].rows;
  return static_cast<Count>((part + group.rows / 2) / group.rows);
}

Count MixOrder::share_of(Count source) const {
  require(source >= 0 && source < std::ssize(shares_), "source must be one of the mix's");
  return shares_[source];
}

Count MixOrder::source_at(Count position) const {
  require(position >= 0 && position < rows_, "position must be under rows()");
  std::size_t index = whole_;
  while (index >= shares_.size()) {
    const Group& group = groups_[index];
    const Count before = rows_of_first_half(group, position);
    const bool is_in_first = rows_of_first_half(group, position + 1) > before;
    index = is_in_first ? group.first : group.second;
    position = is_in_first ? before : position - before;
  }
  return static_cast<Count>(index);
}

std::vector<Count> MixOrder::given_before(Count position) const {
  require(position >= 0 && position <= rows_, "position must be at most rows()");
  std::vector<Count> given(groups_.size());
  given[whole_] = position;
  for (std::size_t index = groups_.size() - 1; index >= shares_.size(); --index) {
    const Group& group = groups_[index];
    given[group.first] = rows_of_first_half(group, given[index]);
    given[group.second] = given[index] - given[group.first];
  }
  given.resize(shares_.size());
  return given;
}

RoundPart MixOrder::round_part(Count source, Count epoch, Stretch given) const {
  const Count share = share_of(source);
  require(epoch >= 0, "epoch must not be negative");
  require(given.start >= 0 && given.start < given.end && given.end <= share,
          "the stretch must not be empty, and must lie within the source's share");
  const Count size = source_rows_[source];
  const Product before = static_cast<Product>(epoch) * share + given.start;
  require(before / size <= kLargestCount, "a source must be read fewer than 2^63 times");
  const auto start = static_cast<Count>(before % size);
  return {static_cast<Count>(before / size),
          {start, start + std::min(given.end - given.start, size - start)}};
}

Count MixOrder::window_of(Count source, Count window) const {
  require(window >= 1, "window must be at least 1");
  const auto by_share = static_cast<Count>(static_cast<Product>(window) * share_of(source) / rows_);
  return std::max({by_share, window / 8 / static_cast<Count>(shares_.size()), Count{1}});
}

std::uint64_t MixOrder::seed_of(Count source, std::uint64_t seed) {
  // Any odd factor gives each source a seed of its own.
  return seed + 0xA0761D6478BD642F * (static_cast<std::uint64_t>(source) + 1);
}

}  // namespace lockstep
