#include "sim/check/pass_summary.hpp"

namespace lockstep::check {

Count PassSummary::fewest_optimizer_steps(const Loop& loop) const {
  Count fewest = kMaxCount;
  for (const RankGroup& group : groups_)
    fewest = std::min(fewest, loop.optimizer_steps(group.steps, group.declared_steps));
  return fewest;
}

void PassSummary::add_group(std::span<const BatchRun> rank_batches,
                            const std::optional<Count>& declared_steps, bool stalls) {
  const Count rank = groups_.empty() ? 0 : groups_.back().first + groups_.back().ranks;
  Budget::hold<BatchRun>(runs_.size() + rank_batches.size());
  // The fields are set in place, since copying a struct just written in parts stalls the CPU.
  RankGroup& group = groups_.emplace_back();
  group.first = rank;
  group.ranks = 1;
  group.declared_steps = declared_steps;
  group.stalls = stalls;
  group.first_run = runs_.size();
  group.runs = rank_batches.size();
  Count batch_count = 0;
  Count smallest = smallest_batch;
  for (const BatchRun run : rank_batches) {
    runs_.push_back(run);
    batch_count += run.count;
    smallest = std::min(smallest, run.size);
  }
  group.steps = batch_count;
  smallest_batch = smallest;
  fewest_batches = std::min(fewest_batches, batch_count);
  most_batches = std::max(most_batches, batch_count);
}

}  // namespace lockstep::check
