#include "sim/check/pass_summary.hpp"

namespace lockstep {

void PassSummary::clear() {
  loader = {};
  fewest_steps = smallest_batch = kMaxCount;
  batch_size = most_steps = widest_gap = 0;
  rows = {};
  skewed_ranks.clear();
  workers_drop_last = limit_cut = limit_missed = false;
  groups_.clear();
  runs_.clear();
}

void PassSummary::add_rank(std::span<const BatchRun> rank_batches,
                           std::optional<Count> declared_steps, bool stalls) {
  Count rank = 0;
  if (!groups_.empty()) {
    RankGroup& last = groups_.back();
    if (last.declared_steps == declared_steps && last.stalls == stalls &&
        std::ranges::equal(batches(last), rank_batches)) {
      ++last.ranks;
      return;
    }
    rank = last.first + last.ranks;
  }
  Budget::hold<BatchRun>(runs_.size() + rank_batches.size());
  // Field by field: copying a struct that was just written in parts stalls the processor.
  RankGroup& group = groups_.emplace_back();
  group.first = rank;
  group.ranks = 1;
  if (declared_steps) group.declared_steps = *declared_steps;
  group.stalls = stalls;
  group.first_run = runs_.size();
  group.runs = rank_batches.size();
  for (const BatchRun& run : rank_batches) {
    runs_.push_back({run.size, run.count});
    group.steps += run.count;
    smallest_batch = std::min(smallest_batch, run.size);
  }
  fewest_steps = std::min(fewest_steps, group.steps);
  most_steps = std::max(most_steps, group.steps);
}

}  // namespace lockstep
