#include "sim/model/loaders/shuffle_bounds.hpp"

#include <algorithm>
#include <numeric>

namespace lockstep::inline model {

SourceSums::SourceSums(std::span<const Count> rows) : ascending_{0} {
  ascending_.insert(ascending_.end(), rows.begin(), rows.end());
  std::ranges::sort(ascending_);
  std::partial_sum(ascending_.begin(), ascending_.end(), ascending_.begin());
  for (const Count size : rows) divisor_ = std::gcd(divisor_, size);
}

BoundsBuilder::BoundsBuilder(Count batch, Count threshold, Count divisor)
    : batch_(batch), threshold_(std::max<Count>(threshold, 1)), grain_(std::gcd(batch, divisor)) {
  shuffle_bounds.smallest_batch = std::min(batch_, ceil_div(threshold_, grain_) * grain_);
}

Count BoundsBuilder::batches(Count rows) const {
  return rows / batch_ + (rows % batch_ >= threshold_ ? 1 : 0);
}

void BoundsBuilder::add_rank(std::span<const RowRange> readers, RowRange all) {
  Count fewest = 0;
  Count most = 0;
  Count active = 0;
  Count full_rounds = kMaxCount;
  for (const RowRange& rows : readers) {
    if (rows.most == 0) continue;
    fewest += batches(rows.least);
    most = saturating_add(most, batches(rows.most));
    full_rounds = std::min(full_rounds, rows.least / batch_);
    ++active;
  }
  const Count dropped = active * (shuffle_bounds.smallest_batch - grain_);
  const Count missing = active * (batch_ - shuffle_bounds.smallest_batch);
  fewest = std::max(fewest, ceil_div(std::max<Count>(all.least - dropped, 0), batch_));
  most = std::min(most, saturating_add(all.most, missing) / batch_);

  shuffle_bounds.fewest_batches = std::min(shuffle_bounds.fewest_batches, fewest);
  shuffle_bounds.most_batches = std::max(shuffle_bounds.most_batches, most);
  shuffle_bounds.most_unread = saturating_add(shuffle_bounds.most_unread, dropped);
  if (missing > 0)
    shuffle_bounds.full_batches = std::min(shuffle_bounds.full_batches, full_rounds * active);
}

void BoundsBuilder::add_rank(std::span<const Count> shard_counts, const SourceSums& sums) {
  readers_.clear();
  for (const Count shard_count : shard_counts)
    readers_.push_back({sums.least(shard_count), sums.most(shard_count)});
  const Count sources = std::reduce(shard_counts.begin(), shard_counts.end());
  add_rank(readers_, {sums.least(sources), sums.most(sources)});
}

}  // namespace lockstep::inline model
