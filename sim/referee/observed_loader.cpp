#include "sim/referee/observed_loader.hpp"

#include <iterator>

#include "sim/model/scenario/keys.hpp"
#include "sim/referee/judge/epochs.hpp"
#include "sim/referee/judge/row_names.hpp"

namespace lockstep::referee {
namespace {

EpochPart part_of(const ObservedPass& pass, Count batch_size, Count accumulation, bool is_over) {
  EpochPart part{.is_over = is_over,
                 .ranks = std::ssize(pass),
                 .global_batch = std::ssize(pass) * batch_size,
                 .accumulation = accumulation};
  std::size_t batches = 0;
  for (const ObservedRank& rank : pass) batches = std::max(batches, rank.rows.size());
  for (std::size_t batch = 0; batch < batches; ++batch) {
    for (const ObservedRank& rank : pass) {
      if (batch < rank.rows.size())
        part.rows.insert(part.rows.end(), rank.rows[batch].begin(), rank.rows[batch].end());
    }
  }
  return part;
}

void report_rows(FindingId id, std::vector<Count> rows, RowIds ids, JudgedPass& judged) {
  if (rows.empty()) return;
  std::ranges::sort(rows);
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  Finding& finding = judged.result.judgement.add(id, Severity::error);
  finding.with(Fact::rows, std::ssize(rows));
  if (ids != RowIds::positions) return;
  for (const Count row : rows)
    append_source_rows(finding.intervals, {{row, 1}}, judged.job.starts());
}

void judge_resumed_epoch(const Observation& seen, const Job& whole, JudgedPass& resumed) {
  const Scenario& scenario = whole.scenario();
  const auto part = [&](const ObservedPass& pass, bool is_over) {
    return part_of(pass, whole.shape().batch_size, scenario.grad_accum, is_over);
  };
  const EpochPart uninterrupted = part(seen.whole, true);
  const std::array parts{part(seen.before, false), part(seen.after, true)};
  const EpochFaults faults =
      compare_epoch(uninterrupted, parts,
                    scenario.rows.empty() ? std::nullopt : std::optional(whole.total_rows()));
  if (!faults.any()) return;
  // What the uninterrupted epoch lacks, or has twice, is no fault of the resume.
  const RowBag found = bag_of(rows_of(parts));
  RowDifference difference = difference_of(uninterrupted.rows, rows_of(parts));
  std::erase_if(difference.skipped, [&](Count row) { return found.contains(row); });
  std::erase_if(difference.reread, [&](Count row) { return found.at(row) == 1; });
  if (faults.loses)
    report_rows(FindingId::resume_skips_rows, std::move(difference.skipped), seen.ids, resumed);
  if (faults.adds)
    report_rows(FindingId::resume_repeats_rows, std::move(difference.reread), seen.ids, resumed);
}

/// A resumed pass may have no optimizer step left, so empty-pass is only a warning.
void excuse_empty_pass(Judgement& judgement) {
  for (Finding& finding : judgement.findings) {
    if (finding.id != FindingId::empty_pass) continue;
    finding.severity = Severity::warning;
    finding.cause = Cause::finished;
  }
}

ObservedResult judge_observation(const Scenario& scenario, const Observation& seen,
                                 const Policy& policy) {
  JudgedPass whole = judge_pass(scenario, seen.whole, seen.ids, {}, policy);
  if (seen.before.empty()) return {std::move(whole), seen.ids};
  if (!has_finished(seen.before))
    return {judge_pass(scenario, seen.before, seen.ids, {}, policy), seen.ids};

  Scenario rest = scenario;
  rest.world_size = seen.resumed_world_size;
  rest.set(Key::batch_size).batch_size = whole.job.scenario().batch_size;
  rest.given.erase(Key::declared_steps);
  rest.declared_steps.reset();
  JudgedPass resumed = judge_pass(std::move(rest), seen.after, seen.ids, seen.before, policy);
  Judgement& judgement = resumed.result.judgement;
  if (resumed.result.counted && whole.result.counted) {
    excuse_empty_pass(judgement);
    judge_resumed_epoch(seen, whole.job, resumed);
    judgement.absorb(std::move(whole.result.judgement));
    judgement.conclude(policy);
  } else {
    judgement.absorb(std::move(whole.result.judgement));
  }
  ObservedResult::Checkpoint checkpoint{std::ssize(seen.before)};
  for (const ObservedRank& rank : seen.before)
    checkpoint.after_steps = std::max(checkpoint.after_steps, std::ssize(rank.sizes));
  return {std::move(resumed), seen.ids, checkpoint};
}

/// Keeps one rank of each set of partners. Adds a finding for the first two that differ.
void merge_partners(ObservedPass& pass, Count partners, Judgement& judgement) {
  ObservedPass merged;
  for (Count rank = 0; rank < std::ssize(pass); ++rank) {
    const ObservedRank& own = pass[rank];
    if (rank % partners == 0) {
      merged.push_back(own);
    } else if (own.ending != Ending::finished) {
      merged.back() = own;
    } else if ((own.sizes != merged.back().sizes || own.rows != merged.back().rows) &&
               judgement.findings.empty()) {
      Finding& finding =
          judgement.add(FindingId::partners_differ, Severity::error, Cause::observed);
      finding.ranks.add(rank - rank % partners);
      finding.ranks.add(rank);
    }
  }
  pass = std::move(merged);
}

ObservedResult judge_replicas(Scenario scenario, Observation seen, const Policy& policy) {
  Judgement partners;
  for (ObservedPass* pass : {&seen.whole, &seen.before, &seen.after})
    merge_partners(*pass, seen.model_parallel, partners);
  scenario.world_size /= seen.model_parallel;
  seen.resumed_world_size /= seen.model_parallel;
  ObservedResult result = judge_observation(scenario, seen, policy);
  Judgement& judgement = result.judged.result.judgement;
  // Where partners differ, the rows of one of them say nothing about the job's.
  if (!partners.findings.empty()) judgement.findings = std::move(partners.findings);
  judgement.conclude(policy);
  return result;
}

}  // namespace

ObservedResult judge_loader(const Scenario& scenario, const Observation& seen,
                            const Policy& policy) {
  ObservedResult result = seen.model_parallel > 1 ? judge_replicas(scenario, seen, policy)
                                                  : judge_observation(scenario, seen, policy);
  result.rows_from_dataset = seen.rows_from_dataset && !scenario.rows.empty();
  return result;
}

}  // namespace lockstep::referee
