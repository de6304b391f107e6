#include "sim/check/pass_summary.hpp"

namespace lockstep::check {

void PassSummary::add_group(std::span<const BatchRun> rank_batches,
                            const std::optional<Count>& declared_steps, bool stalls) {
  const Count rank = groups_.empty() ? 0 : groups_.back().first + groups_.back().ranks;
  Budget::hold<BatchRun>(runs_.size() + rank_batches.size());
  // Field by field: copying a struct that was just written in parts stalls the processor.
  RankGroup& group = groups_.emplace_back();
  group.first = rank;
  group.ranks = 1;
  if (declared_steps) group.declared_steps = *declared_steps;
  group.stalls = stalls;
  group.first_run = runs_.size();
  group.runs = rank_batches.size();
  Count steps = 0;
  Count smallest = smallest_batch;
  for (const BatchRun run : rank_batches) {
    runs_.push_back(run);
    steps += run.count;
    smallest = std::min(smallest, run.size);
  }
  group.steps = steps;
  smallest_batch = smallest;
  fewest_batches = std::min(fewest_batches, steps);
  most_batches = std::max(most_batches, steps);
}

}  // namespace lockstep::check
