#include "sim/explore/reproduce/shorten.hpp"

#include <iterator>
#include <map>
#include <set>

#include "sim/model/layout/rank_layout.hpp"

namespace lockstep::explore {
namespace {

/// Renumbers `marks`, which must include 0, so that no gap is wider than `widest_gap`.
std::map<Count, Count> closed_up(const std::set<Count>& marks, Count widest_gap) {
  std::map<Count, Count> moved;
  Count old_before = 0;
  Count new_before = 0;
  for (const Count mark : marks) {
    new_before += std::min(mark - std::exchange(old_before, mark), widest_gap);
    moved[mark] = new_before;
  }
  return moved;
}

/// Maps batch numbers to smaller ones, keeping their order overall and within an optimizer step.
class BatchScale {
 public:
  BatchScale(const std::set<Count>& marks, Count grad_accum) : old_accum_(grad_accum) {
    // DDP treats the first two optimizer steps specially, and the first batch of each.
    constexpr Count kWidestGap = 3;
    std::set<Count> updates{0};
    std::set<Count> places{0, grad_accum};
    for (const Count batch : marks) {
      updates.insert(batch / grad_accum);
      places.insert(batch % grad_accum);
    }
    updates_ = closed_up(updates, kWidestGap);
    places_ = closed_up(places, kWidestGap + 1);
  }

  Count grad_accum() const { return places_.at(old_accum_); }

  Count operator()(Count batch) const {
    return updates_.at(batch / old_accum_) * grad_accum() + places_.at(batch % old_accum_);
  }

 private:
  Count old_accum_;
  std::map<Count, Count> updates_;
  std::map<Count, Count> places_;
};

Count size_at(const BatchSizes& batches, Count batch) {
  for (const BatchRun& run : batches) {
    if (batch <= run.count) return run.size;
    batch -= run.count;
  }
  return 0;
}

/// Rebuilds a rank's batches at the first one's size, keeping only the crashing and last sizes.
BatchSizes rescaled(const Scenario& scenario, const BatchSizes& batches, const BatchScale& scale) {
  BatchSizes few;
  const Count count = steps_in(batches);
  if (count == 0) return few;
  for (const Count batch : std::set{std::min(first_crash(scenario, batches), count), count}) {
    append_batches(few, batches.front().size, scale(batch) - steps_in(few) - 1);
    append_batches(few, size_at(batches, batch), 1);
  }
  return few;
}

}  // namespace

SmallJob shortened(SmallJob small) {
  Scenario& scenario = small.scenario;
  std::set<Count> marks{0};
  for (const JobBatches& ranks : scenario.batches_by_epoch) {
    for (const BatchSizes& batches : ranks) {
      const Count count = steps_in(batches);
      marks.insert({count, std::min(count, first_crash(scenario, batches))});
    }
  }
  const Count most_batches = *marks.rbegin();
  if (scenario.declared_steps)
    marks.insert(scenario.declared_steps->values.begin(), scenario.declared_steps->values.end());
  const Count stop = saturating_mul(scenario.max_steps.value_or(kMaxCount), scenario.grad_accum);
  const bool stops = scenario.max_steps && *scenario.max_steps <= Loop(scenario).optimizer_steps(
                                                                      most_batches, most_batches);
  if (stops) marks.insert(stop);

  const BatchScale scale(marks, scenario.grad_accum);
  for (JobBatches& ranks : scenario.batches_by_epoch) {
    for (BatchSizes& batches : ranks) batches = rescaled(scenario, batches, scale);
  }
  if (scenario.declared_steps) {
    for (Count& length : scenario.declared_steps->values) length = scale(length);
  }
  scenario.grad_accum = scale.grad_accum();
  scenario.max_steps = stops ? std::optional(scale(stop) / scale.grad_accum()) : std::nullopt;
  return small;
}

SmallJob with_small_batches(SmallJob small) {
  constexpr Count kLargest = 4096;
  Scenario& scenario = small.scenario;
  const Count needed = scenario.needs_rows;
  scenario.needs_rows = std::min(needed, kLargest);
  for (JobBatches& ranks : scenario.batches_by_epoch) {
    for (BatchSizes& batches : ranks) {
      for (BatchRun& run : batches)
        run.size = std::min(run.size, kLargest - (run.size < needed ? 1 : 0));
    }
  }
  return small;
}

}  // namespace lockstep::explore
