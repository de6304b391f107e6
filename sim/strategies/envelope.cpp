#include "sim/strategies/envelope.hpp"

#include <algorithm>
#include <numeric>

namespace lockstep {

SourceSums::SourceSums(std::span<const Count> rows) : ascending_{0} {
  ascending_.insert(ascending_.end(), rows.begin(), rows.end());
  std::ranges::sort(ascending_);
  std::partial_sum(ascending_.begin(), ascending_.end(), ascending_.begin());
  for (const Count size : rows) divisor_ = std::gcd(divisor_, size);
}

EnvelopeBuilder::EnvelopeBuilder(Count batch, Count threshold, Count divisor)
    : batch_(batch), threshold_(std::max<Count>(threshold, 1)), grain_(std::gcd(batch, divisor)) {
  envelope.smallest_batch = std::min(batch_, ceil_div(threshold_, grain_) * grain_);
}

Count EnvelopeBuilder::batches(Count rows) const {
  return rows / batch_ + (rows % batch_ >= threshold_ ? 1 : 0);
}

void EnvelopeBuilder::add_rank(std::span<const RowRange> readers, RowRange all) {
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
  const Count dropped = active * (envelope.smallest_batch - grain_);
  const Count missing = active * (batch_ - envelope.smallest_batch);
  fewest = std::max(fewest, ceil_div(std::max<Count>(all.least - dropped, 0), batch_));
  most = std::min(most, saturating_add(all.most, missing) / batch_);

  envelope.fewest_steps = std::min(envelope.fewest_steps, fewest);
  envelope.most_steps = std::max(envelope.most_steps, most);
  envelope.most_unread = saturating_add(envelope.most_unread, dropped);
  if (missing > 0) envelope.full_steps = std::min(envelope.full_steps, full_rounds * active);
}

void EnvelopeBuilder::add_rank(std::span<const Count> hands, const SourceSums& sums) {
  readers_.clear();
  for (const Count hand : hands) readers_.push_back({sums.least(hand), sums.most(hand)});
  const Count sources = std::reduce(hands.begin(), hands.end());
  add_rank(readers_, {sums.least(sources), sums.most(sources)});
}

}  // namespace lockstep
