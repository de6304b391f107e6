// Turns the summary of a pass into findings. docs/reference/findings.md states each rule.
#pragma once

#include "sim/check/pass_summary.hpp"
#include "sim/model/findings/judgement.hpp"
#include "sim/model/loaders/job.hpp"

namespace lockstep::check {

/// Returns the finding for a loader that raises.
Finding loader_finding(std::string_view error);

/// Adds the findings about the batches of single ranks. judge_collectives.hpp compares ranks.
/// The first `done` batches of the pass came before a restart.
void judge_batches(const Job& job, const PassSummary& pass, Count epoch, Judgement& judgement,
                   Count done = 0);

/// Adds the findings about unread and repeated rows, with the budgets of `shape`.
void judge_rows(const Job& job, const JobShape& shape, const PassSummary& pass,
                Judgement& judgement);

/// Returns the cost of a pass that a PassReader has read.
Measures measure(const Job& job, const PassSummary& pass);

/// Reports ignored settings and rows that a checkpoint skips. For shuffled shards it adds an
/// unknown reason, which judge_orders may then remove.
void judge_settings(const Job& job, Judgement& judgement);

}  // namespace lockstep::check
