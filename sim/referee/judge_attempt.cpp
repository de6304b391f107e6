#include "sim/referee/judge_attempt.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/referee/judge/judge_ending.hpp"
#include "sim/referee/judge/judge_pass_steps.hpp"
#include "sim/referee/launch/output.hpp"

namespace lockstep::referee {
namespace {

using Phase = RankState::Phase;

/// The innermost frame, and those of the user's own code.
std::vector<std::string> frames_of(const Attempt& attempt, Count rank) {
  std::vector<std::string> lines;
  for (const Frame& frame : stack_of(attempt.start.folder, rank)) {
    if (lines.empty() || frame.is_users)
      lines.push_back(
          printable(fmt::format("{}:{} in {}", frame.file, frame.line, frame.function)));
  }
  return lines;
}

void add_stacks(const Attempt& attempt, ScriptResult& result) {
  for (Count rank = 0; rank < attempt.start.world_size; ++rank) {
    std::vector<std::string> frames = frames_of(attempt, rank);
    if (attempt.watch.ranks[rank].phase == Phase::finished) frames = {"has finished"};
    if (frames.empty()) continue;
    auto same = std::ranges::find(result.stacks, frames, &RankStack::frames);
    if (same == result.stacks.end()) same = result.stacks.insert(same, {{}, std::move(frames)});
    same->ranks.add(rank);
  }
}

/// A rank that a signal kills sends no report, but its stack says where it was.
Watch with_places_of_deaths(const Attempt& attempt) {
  Watch watch = attempt.watch;
  for (Failure& failure : watch.failures) {
    const std::vector<Frame> frames = stack_of(attempt.start.folder, failure.rank);
    const auto own = std::ranges::find(frames, true, &Frame::is_users);
    if (failure.traceback.empty() && own != frames.end()) failure.place = {own->file, own->line};
  }
  return watch;
}

Framework framework_of(const JobFacts& facts) {
  if (facts.has("trainer"))
    return facts.of("trainer") == "lightning" ? Framework::lightning : Framework::trainer;
  return facts.has("accelerate") ? Framework::accelerate : Framework::torch;
}

Outcome judge_start(const ScriptJob& job, const Attempt& attempt,
                    const std::vector<ScriptPass>& passes, ScriptResult& result) {
  const Watch& watch = attempt.watch;
  Judgement own;
  Outcome outcome = Outcome::unknown;
  if (attempt.cutoff == Cutoff::none || watch.has_fault()) {
    outcome = judge_ending(with_places_of_deaths(attempt), own);
  } else {
    judge_cutoff(attempt.cutoff, job, result);
    add_stacks(attempt, result);
  }
  if (!watch.failures.empty() && outcome != Outcome::stuck)
    result.failing_output =
        end_of_output(output_of(attempt.start.folder, watch.failures.front().rank));
  outcome = judge_pass_steps(passes, watch, outcome, own);

  const bool all_finished = watch.count(Phase::finished) == attempt.start.world_size;
  // Under Join a rank that has run out takes no steps, and gets the last rank's weights at the end.
  const auto diverged =
      watch.facts.has("join") ? std::nullopt : watch.replicas.diverged(all_finished);
  for (const auto& finding :
       {watch.groups.crossings().finding(), diverged, watch.replicas.partners_differ()}) {
    if (finding) own.findings.push_back(*finding);
  }
  if (attempt.start.restart > 0) {
    for (Finding& finding : own.findings) finding.with(Fact::restart, attempt.start.restart);
  }
  if (!own.unobserved.empty()) result.judgement.unobserved = own.unobserved;
  result.judgement.absorb(std::move(own));
  result.stand_ins.insert(watch.facts.stand_ins.begin(), watch.facts.stand_ins.end());
  return outcome;
}

}  // namespace

void judge_attempt(const ScriptJob& job, const Attempt& attempt,
                   const std::vector<ScriptPass>& passes, ScriptResult& result) {
  const Watch& watch = attempt.watch;
  result.outcome = judge_start(job, attempt, passes, result);
  result.framework = framework_of(watch.facts);
  result.collectives = watch.groups.completed();
  result.optimizer_steps = std::ranges::max(watch.ranks, {}, &RankState::steps).steps;
}

bool judge_restart(const ScriptJob& job, const Attempt& attempt, ScriptResult& result) {
  const Outcome outcome = judge_start(job, attempt, read_passes(attempt.start.folder), result);
  if (outcome != Outcome::completed) result.outcome = outcome;
  return outcome == Outcome::completed || outcome == Outcome::drifted;
}

void judge_whole_job(const Attempt& attempt, bool rows_are_shared_out, ScriptResult& result) {
  const Watch& watch = attempt.watch;
  if (result.outcome != Outcome::completed && result.outcome != Outcome::drifted) {
    result.gaps.erase(Gap::no_row_identity);
    result.gaps.erase(Gap::no_reference);
    result.gaps.insert(Gap::ended_early);
    return;
  }
  const bool is_halted = watch.count(Phase::halted) > 0;
  // A job that is stopped early may not have come to its first averaging of the weights.
  const bool may_sync_later = is_halted && watch.facts.replicas.empty() && result.collectives > 0;
  if (rows_are_shared_out && !watch.facts.has("model_parallel") && !watch.facts.has("join") &&
      !may_sync_later) {
    if (auto finding = watch.replicas.never_synced())
      result.judgement.absorb({{std::move(*finding)}});
  }
  const bool trains = std::ranges::count(result.passes, Mode::train, &PassResult::mode) > 0;
  if (trains && result.optimizer_steps == 0 && watch.facts.has("optimizer"))
    result.judgement.absorb({{Finding(FindingId::empty_pass, Severity::error, Cause::observed)}});
  if (result.collectives == 0)
    result.judgement.unknown_reasons.insert(UnknownReason::no_collective);
  if (result.passes.empty()) result.gaps.insert(Gap::no_loader);
  if (result.optimizer_steps == 0) result.gaps.insert(Gap::no_optimizer_step);
  if (is_halted) result.gaps.insert(Gap::step_limit);
  if (watch.has_spawned) result.gaps.insert(Gap::one_hash_seed);
}

void judge_cutoff(Cutoff cutoff, const ScriptJob& job, ScriptResult& result) {
  constexpr const char* kSmaller =
      "Give the script a smaller model or less data, or stop it early with --max-steps.";
  result.judgement.unknown_reasons.insert(UnknownReason::unfinished);
  result.judgement.unobserved =
      cutoff == Cutoff::timeout
          ? fmt::format("The run was still going after {} s. {} A larger --timeout waits longer.",
                        job.timeout_s, kSmaller)
      : cutoff == Cutoff::memory
          ? fmt::format("The machine was about to run out of memory. {} Fewer ranks need less too.",
                        kSmaller)
      : cutoff == Cutoff::lost_server
          ? "The process from which lockstep starts the ranks was killed, perhaps by the script."
          : "The run was interrupted.";
}

void put_causes_first(Judgement& judgement) {
  constexpr FindingIds kCauses{FindingId::unequal_steps, FindingId::small_batch,
                               FindingId::empty_pass};
  std::ranges::stable_partition(judgement.findings, [&](const Finding& finding) {
    return finding.severity == Severity::error && kCauses.contains(finding.id);
  });
}

}  // namespace lockstep::referee
