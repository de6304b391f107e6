#include "sim/check/promises/one_interval.hpp"

namespace lockstep::check {

std::optional<Count> OneInterval::split_source(const Job& job, const RankLayout& layout,
                                               std::span<const BatchRun> batches, Budget& budget) {
  // With more ranges than sources, two must share a source, so listing can stop there.
  enough_ = job.sources() + 1;
  const Count turns = layout.shared ? job.shape().num_workers : 1;
  for (const Stream& stream : layout.streams) {
    for (Count worker = 0; worker < turns; ++worker) {
      ranges_.clear();
      if (turns == 1) {
        add(stream, 0, stream.length);
      } else {
        add_turns(stream, batches, worker, turns);
      }
      if (const auto source = judge_worker(job, budget)) return source;
    }
  }
  return std::nullopt;
}

void OneInterval::add(const Stream& stream, Count from, Count to) {
  stream.for_each_run(from, to, [&](const Run& run, Count times) {
    const Count block = run.stride == 0 ? run.count : run.block;
    for (Count lap = 0; lap < std::min<Count>(times, 2); ++lap) {
      for (Count index = 0; index < run.count && !full();) {
        const Count first = run.row(index);
        const Count rows = std::min(block, run.count - index);
        if (ranges_.empty() || ranges_.back().end != first) ranges_.push_back({first, first});
        ranges_.back().end += rows;
        index += rows;
      }
    }
  });
}

/// Batch j of a shared stream goes to worker j mod K.
void OneInterval::add_turns(const Stream& stream, std::span<const BatchRun> batches, Count worker,
                            Count workers) {
  Count position = 0;
  for (const BatchRun& run : batches) {
    const Count mine = run.size == 0 ? 0 : round_robin_share(run.count, worker, workers);
    for (Count turn = 0; turn < std::min(mine, static_cast<Count>(enough_)); ++turn) {
      const Count from = position + (worker + turn * workers) * run.size;
      add(stream, from, from + run.size);
    }
    position += run.size * run.count;
    worker = (worker + workers - run.count % workers) % workers;
  }
}

std::optional<Count> OneInterval::judge_worker(const Job& job, Budget& budget) {
  budget.spend(std::ssize(ranges_));
  if (!std::ranges::is_sorted(ranges_, {}, &Range::first))
    std::ranges::sort(ranges_, {}, &Range::first);
  for (std::size_t i = 1; i < ranges_.size(); ++i) {
    const Count source = job.source_of(ranges_[i].first);
    if (ranges_[i - 1].end > job.starts()[source]) return source;
  }
  return std::nullopt;
}

}  // namespace lockstep::check
