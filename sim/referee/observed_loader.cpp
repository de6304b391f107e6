#include "sim/referee/observed_loader.hpp"

#include <iterator>
#include <unordered_map>

#include "sim/model/scenario/keys.hpp"

namespace lockstep::referee {
namespace {

/// Maps each row to the first batch (from 0) that reads it.
using FirstBatches = std::unordered_map<Count, Count>;

FirstBatches first_batches(const ObservedPass& pass) {
  FirstBatches batches;
  for (const ObservedRank& rank : pass) {
    for (Count batch = 0; batch < std::ssize(rank.rows); ++batch) {
      for (const Count row : rank.rows[batch]) {
        Count& first = batches.try_emplace(row, batch).first->second;
        first = std::min(first, batch);
      }
    }
  }
  return batches;
}

/// Returns the rows that the whole pass reads and the resumed one misses. A new world size may drop
/// different rows at the end, and those are left to the unread-rows budget.
std::vector<Count> skipped_rows(const Observation& seen) {
  const FirstBatches whole = first_batches(seen.whole);
  const FirstBatches after = first_batches(seen.after);
  FirstBatches read = first_batches(seen.before);
  read.insert(after.begin(), after.end());
  if (read.size() >= whole.size()) return {};

  Count remainder_from = kMaxCount;
  if (seen.after.size() != seen.before.size()) {
    remainder_from = 0;
    for (const auto& [row, batch] : whole) {
      if (read.contains(row)) remainder_from = std::max(remainder_from, batch);
    }
  }
  std::vector<Count> skipped;
  for (const auto& [row, batch] : whole) {
    if (batch < remainder_from && !read.contains(row)) skipped.push_back(row);
  }
  return skipped;
}

/// Returns the rows read both before and after the checkpoint. A rank's last batch may hold
/// padding, so it is left to the repeated-rows budget.
std::vector<Count> rows_again(const Observation& seen) {
  const FirstBatches before = first_batches(seen.before);
  std::vector<Count> again;
  for (const ObservedRank& rank : seen.after) {
    const std::size_t unpadded = rank.rows.size() - (rank.rows.size() > 1 ? 1 : 0);
    for (const std::vector<Count>& batch : std::span(rank.rows).first(unpadded)) {
      std::ranges::copy_if(batch, std::back_inserter(again),
                           [&](Count row) { return before.contains(row); });
    }
  }
  return again;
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
    report_rows(FindingId::resume_skips_rows, skipped_rows(seen), seen.ids, resumed);
    if (resumed.result.pass.rows.repeated > whole.result.pass.rows.repeated)
      report_rows(FindingId::resume_repeats_rows, rows_again(seen), seen.ids, resumed);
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
