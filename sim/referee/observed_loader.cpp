#include "sim/referee/observed_loader.hpp"

#include <iterator>
#include <unordered_map>

#include "sim/model/scenario/keys.hpp"

namespace lockstep::referee {
namespace {

/// The first step, from 0, at which each row is read.
using FirstSteps = std::unordered_map<Count, Count>;

FirstSteps first_steps(const ObservedPass& pass) {
  FirstSteps steps;
  for (const ObservedRank& rank : pass) {
    for (Count step = 0; step < std::ssize(rank.rows); ++step) {
      for (const Count row : rank.rows[step]) {
        Count& first = steps.try_emplace(row, step).first->second;
        first = std::min(first, step);
      }
    }
  }
  return steps;
}

/// The rows that an uninterrupted pass reads and the interrupted one does not. Another world size
/// may drop another remainder at the end, which is for the budget of unread rows to judge.
std::vector<Count> skipped_rows(const Observation& seen) {
  const FirstSteps whole = first_steps(seen.whole);
  const FirstSteps after = first_steps(seen.after);
  FirstSteps read = first_steps(seen.before);
  read.insert(after.begin(), after.end());
  if (read.size() >= whole.size()) return {};

  Count remainder_from = kMaxCount;
  if (seen.after.size() != seen.before.size()) {
    remainder_from = 0;
    for (const auto& [row, step] : whole) {
      if (read.contains(row)) remainder_from = std::max(remainder_from, step);
    }
  }
  std::vector<Count> skipped;
  for (const auto& [row, step] : whole) {
    if (step < remainder_from && !read.contains(row)) skipped.push_back(row);
  }
  return skipped;
}

/// The rows from before the checkpoint that come again. Padding goes in a rank's last batch, and
/// is for the budget of repeated rows to judge.
std::vector<Count> rows_again(const Observation& seen) {
  const FirstSteps before = first_steps(seen.before);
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
  for (const Count row : rows) append_source_rows(finding.intervals, {row, 1}, judged.job.starts());
}

/// A pass that resumes need not hold an optimizer step of its own.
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

}  // namespace

ObservedResult judge_loader(const Scenario& scenario, const Observation& seen,
                            const Policy& policy) {
  ObservedResult result = judge_observation(scenario, seen, policy);
  result.rows_from_dataset = seen.rows_from_dataset && !scenario.rows.empty();
  return result;
}

}  // namespace lockstep::referee
