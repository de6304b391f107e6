// What the training loop does to a loader's layout: it is told a length, and may stop early.
#pragma once

#include "sim/check/pass_summary.hpp"
#include "sim/strategies/job.hpp"

namespace lockstep {

/// A share of no declared steps is an InputError.
Count batches_allowed(const Job& job, const BatchLimit& limit, std::optional<Count> declared_steps);

/// Settles the length that the trainer is told, and returns the batches after which it stops the
/// rank: `limit_batches`, or `limit` if that is less.
Count trainer_limit(const Job& job, Count rank, Count limit, RankLayout& layout);

/// Stops the rank there, going round if it is `endless`, and notes in the summary what that did.
void apply_limit(const Job& job, Count limit, RankLayout& layout, PassSummary& summary);

inline void apply_trainer(const Job& job, Count rank, Count limit, RankLayout& layout,
                          PassSummary& summary) {
  const Scenario& scenario = job.scenario();
  if (limit == kMaxCount && !scenario.limit_batches && !scenario.declared_steps &&
      !scenario.endless)
    return;
  apply_limit(job, trainer_limit(job, rank, limit, layout), layout, summary);
}

/// The rows of a stream that count as its pass: an endless one is judged by its first lap.
inline Count judged_rows(const Job& job, const Stream& stream, Count rows) {
  return job.scenario().endless ? std::min(rows, stream.lap) : rows;
}

}  // namespace lockstep
