#include "sim/referee/observed_pass.hpp"

#include <iterator>

#include "sim/base/error.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::referee {
namespace {

constexpr FindingIds kRowFindings{FindingId::unread_rows, FindingId::repeated_rows};

/// The rows of every batch that the trainer takes.
std::vector<Count> rows_read(const ObservedPass& pass, const check::PassSummary& summary,
                             const ObservedPass& earlier) {
  std::vector<Count> rows;
  const auto add = [&](std::span<const std::vector<Count>> batches) {
    for (const auto& batch : batches) rows.insert(rows.end(), batch.begin(), batch.end());
  };
  for (const ObservedRank& rank : earlier) add(rank.rows);
  auto rank = pass.begin();
  summary.for_each_rank(
      [&](const check::RankGroup& group) { add(std::span((rank++)->rows).first(group.steps)); });
  return rows;
}

/// Without `total`, only repeats can be counted.
check::RowCounts count_reads(std::vector<Count> rows, std::optional<Count> total, Budget& budget) {
  std::ranges::sort(rows);
  check::Coverage coverage;
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end = std::find_if(first, rows.end(), [&](Count row) { return row != *first; });
    coverage.store({Run::range(*first, 1), end - first});
    first = end;
  }
  check::RowCounts counts =
      coverage.count(total.value_or(rows.empty() ? 0 : rows.back() + 1), budget);
  if (!total) counts.unread = 0;
  return counts;
}

/// Replaces the row findings of `explicit`, which assumes that ranks read consecutive rows, with
/// findings from the observed row ids. Without ids, only the totals are compared.
void judge_real_rows(JudgedPass& judged, const ObservedPass& pass, RowIds ids,
                     const ObservedPass& earlier, const Policy& policy) {
  const Job& job = judged.job;
  check::PassSummary& summary = judged.result.pass;
  std::erase_if(judged.result.judgement.findings,
                [](const Finding& finding) { return kRowFindings.contains(finding.id); });
  const bool total_known = !job.scenario().rows.empty();
  if (ids != RowIds::none) {
    Budget budget(policy.budget);
    summary.rows =
        count_reads(rows_read(pass, summary, earlier),
                    total_known ? std::optional(job.total_rows()) : std::nullopt, budget);
  } else if (!total_known) {
    return;
  }
  Judgement rows;
  check::judge_rows(job, job.shape(), summary, rows);
  for (const Finding& finding : rows.findings) {
    judged.result.judgement.findings.push_back(
        ids == RowIds::positions ? finding : without_position(finding));
  }
}

/// The policy cannot allow this error, since nothing else is known about the loader.
void judge_unfinished(const ObservedPass& pass, Judgement& judgement) {
  const ObservedRank& last = pass.back();
  if (last.ending == Ending::unobserved) {
    judgement.unknown_reasons.insert(UnknownReason::unobserved);
    judgement.unobserved = last.detail;
    return;
  }
  Finding& finding =
      judgement.add(FindingId::loader_error, Severity::error,
                    last.ending == Ending::raised ? Cause::seen_raising : Cause::seen_unending);
  finding.with(Fact::steps, std::ssize(last.sizes)).detail = last.detail;
  finding.ranks.add(std::ssize(pass) - 1);
}

}  // namespace

Job explicit_job(Scenario scenario, const ObservedPass& pass) {
  scenario.set(Key::strategy).strategy = strategies::kExplicit.name;
  scenario.set(Key::world_size);
  scenario.set(Key::batches).batches.resize(scenario.world_size);
  Count largest = 1;
  PerRank lengths;
  bool has_length = false;
  for (std::size_t rank = 0; rank < pass.size(); ++rank) {
    for (const Count size : pass[rank].sizes) {
      append_batches(scenario.batches[rank], size, 1);
      largest = std::max(largest, size);
    }
    lengths.values.push_back(pass[rank].length.value_or(std::ssize(pass[rank].sizes)));
    has_length |= pass[rank].length.has_value();
  }
  if (!scenario.given.contains(Key::batch_size)) scenario.set(Key::batch_size).batch_size = largest;
  if (has_length && !scenario.declared_steps && has_finished(pass))
    scenario.set(Key::declared_steps).declared_steps = lengths;
  return Job(std::move(scenario));
}

Finding without_position(const Finding& finding) {
  Finding bare(finding.id, finding.severity, finding.cause);
  for (const Fact fact : finding.facts() - EnumSet<Fact>{Fact::source, Fact::row})
    bare.with(fact, finding[fact]);
  return bare;
}

ObservationScope observation_scope(const Scenario& scenario) {
  require_subject(scenario, Subject::job);
  for (const Key key : scenario.given - KeySet{Key::batch_size}) {
    if (info(key).topic == Topic::loader || key == Key::endless)
      bad_input("{} is not needed: the real loader is run, so set it there", info(key).name);
  }
  ObservationScope scope{.world_size = scenario.world_size};
  Count limit = saturating_mul(scenario.max_steps.value_or(kMaxCount), scenario.grad_accum);
  if (scenario.limit_batches && !scenario.limit_batches->share)
    limit = std::min(limit, scenario.limit_batches->batches);
  // One extra batch shows whether the limit cuts the loader short or the loader ends there.
  if (limit != kMaxCount) scope.batches = limit + 1;
  for (const Count rows : scenario.rows) scope.rows = saturating_add(scope.rows.value_or(0), rows);
  return scope;
}

JudgedPass judge_pass(Scenario scenario, const ObservedPass& pass, RowIds ids,
                      const ObservedPass& earlier, const Policy& policy) {
  JudgedPass judged{explicit_job(std::move(scenario), pass)};
  Judgement& judgement = judged.result.judgement;
  if (!has_finished(pass)) {
    judge_unfinished(pass, judgement);
    return judged;
  }
  judged.result = check::check_job(judged.job, policy);
  judgement.measures.reset();  // They are of the listed sizes, and not of the real rows.
  try {
    if (judged.result.counted) judge_real_rows(judged, pass, ids, earlier, policy);
  } catch (const OverBudget&) {
    judged.result.counted = false;
    judgement.unknown_reasons.insert(UnknownReason::over_budget);
  }
  judgement.conclude(policy);
  return judged;
}

}  // namespace lockstep::referee
