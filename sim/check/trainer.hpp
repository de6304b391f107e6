// What the training loop does to a loader's layout: it is told a length, and may stop early.
#pragma once

#include "sim/check/pass_summary.hpp"
#include "sim/strategies/job.hpp"

namespace lockstep {

/// Applies `declared_steps`, `limit_batches`, `endless` and a further `limit` to one rank, and
/// notes in the summary what the limits did.
void apply_trainer(const Job& job, Count rank, Count limit, RankLayout& layout,
                   PassSummary& summary);

/// The rows of a stream that count as its pass: an endless one is judged by its first lap.
inline Count judged_rows(const Job& job, const Stream& stream, Count rows) {
  return job.scenario().endless ? std::min(rows, stream.lap) : rows;
}

}  // namespace lockstep
