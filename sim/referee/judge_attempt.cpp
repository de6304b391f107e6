#include "sim/referee/judge_attempt.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/referee/judge/batch_counts.hpp"
#include "sim/referee/judge/collectives.hpp"
#include "sim/referee/judge/crossings.hpp"
#include "sim/referee/judge/files.hpp"
#include "sim/referee/judge/nccl.hpp"
#include "sim/referee/judge/sites.hpp"
#include "sim/referee/judge/unreached.hpp"
#include "sim/referee/launch/output.hpp"

namespace lockstep::referee {
namespace {

using Phase = RankRecord::Phase;

/// The innermost frame, and those of the user's own code.
std::vector<std::string> frames_of(const Attempt& attempt, Count rank) {
  std::vector<std::string> lines;
  for (const Frame& frame : stack_of(attempt.start.folder, rank)) {
    if (lines.empty() || frame.is_users)
      lines.push_back(printable(
          fmt::format("{}:{} in {}", shown_path(frame.file), frame.line, frame.function)));
  }
  return lines;
}

void add_stacks(const Attempt& attempt, ScriptResult& result) {
  for (Count rank = 0; rank < attempt.record.world_size(); ++rank) {
    std::vector<std::string> frames = frames_of(attempt, rank);
    if (attempt.record.ranks[rank].phase == Phase::finished) frames = {"has finished"};
    if (frames.empty()) continue;
    auto same = std::ranges::find(result.stacks, frames, &RankStack::frames);
    if (same == result.stacks.end()) same = result.stacks.insert(same, {{}, std::move(frames)});
    same->ranks.add(rank);
  }
}

Framework framework_of(const JobFacts& facts) {
  if (facts.has("trainer"))
    return facts.of("trainer") == "lightning" ? Framework::lightning : Framework::trainer;
  return facts.has("calls prepare") ? Framework::accelerate : Framework::torch;
}

void add_habits(const AttemptRecord& record, const std::vector<ScriptPass>& passes,
                ScriptResult& result) {
  for (const auto& [name, value] : record.facts.settings) result.habits.insert(name);
  for (const ScriptPass& pass : passes) {
    const std::string mode(name_of(pass.mode));
    result.habits.insert(fmt::format("{} {}", mode, fmt::join(pass.loader().strategy, " ")));
    if (pass.loader().is_stream) result.habits.insert(mode + " stream");
    if (pass.loader().drops_last) result.habits.insert(mode + " drop_last");
    if (pass.ranks.front().stopped_together) result.habits.insert("stop_together");
  }
}

void name_real_batches(const std::vector<ScriptPass>& passes, Judgement& judgement) {
  for (Finding& finding : judgement.findings) {
    const auto pass = std::ranges::find_if(passes, [&](const ScriptPass& each) {
      return each.mode == Mode::train && finding.has(Fact::epoch) &&
             each.epoch == finding[Fact::epoch];
    });
    if (pass != passes.end()) name_real_batch(*pass, finding);
  }
}

}  // namespace

Outcome judge_attempt(const Attempt& attempt, ScriptResult& result) {
  const AttemptRecord& record = attempt.record;
  Conclusions own;
  Outcome outcome = Outcome::unknown;
  if (attempt.cutoff == Cutoff::none || record.has_fault()) {
    outcome = judge_ending(record, own);
  } else {
    judge_cutoff(attempt.cutoff, result.job, own);
    add_stacks(attempt, result);
  }
  if (outcome == Outcome::unknown)
    own.give_up(UnknownReason::unfinished, "A stand-in could not settle on how to run the job.");
  if (!record.failures.empty() && outcome != Outcome::stuck && !record.asks_shape &&
      record.failures.front().refusal.empty())
    result.failing_output =
        end_of_output(output_of(attempt.start.folder, record.failures.front().rank));
  name_real_batches(attempt.passes, own.judgement);
  // The batches explain how the rehearsal ended, even if NCCL would have ended it sooner.
  const Outcome on_nccl = judge_by_nccl(record, attempt.start.shape, outcome, own);
  const Outcome counted = judge_batch_counts(attempt.passes, record, outcome, own.judgement);
  outcome = on_nccl != outcome ? on_nccl : counted;
  judge_crossings(record, own);
  judge_files(record, attempt.start.shape, own);
  if (attempt.start.restart > 0) {
    for (Finding& finding : own.judgement.findings)
      finding.with(Fact::restart, attempt.start.restart);
  }
  result.absorb(std::move(own));
  result.stand_ins.insert(record.facts.stand_ins.begin(), record.facts.stand_ins.end());
  return outcome;
}

void describe_job(const Attempt& attempt, ScriptResult& result) {
  const AttemptRecord& record = attempt.record;
  const std::vector<ScriptPass>& passes = attempt.passes;
  const Count steps = record.most_steps();
  result.framework = framework_of(record.facts);
  result.world_size = record.world_size();
  result.asked_world_size = attempt.start.asked.world_size;
  result.collectives = record.groups.completed();
  result.optimizer_steps = steps;
  add_habits(record, passes, result);
  if (!has_ended(result.outcome)) return result.fall_short(Gap::ended_early);

  result.shown[Check::collectives] = "Every collective pairs up.";
  judge_unreached(record, result);
  const bool trains = std::ranges::count(passes, Mode::train, &ScriptPass::mode) > 0;
  if (steps == 0 && (trains || record.facts.has("optimizer")))
    result.fall_short(Gap::no_torch_optimizer);
  if (steps == 0 && record.facts.has("optimizer")) {
    if (trains) result.add(Finding(FindingId::empty_pass, Severity::error, Cause::observed));
    if (passes.empty()) result.give_up(UnknownReason::nothing_trained, "");
  }
  if (attempt.was_too_long || record.facts.signs.contains(Sign::stopped_early)) {
    result.fall_short(Gap::long_job, std::to_string(steps));
  } else if (record.was_halted()) {
    result.fall_short(Gap::step_limit);
  }
  if (record.has_spawned) result.fall_short(Gap::one_hash_seed);
}

void judge_cutoff(Cutoff cutoff, const ScriptJob& job, Conclusions& conclusions) {
  constexpr const char* kSmaller =
      "Give the script a smaller model or batch, or stop it early with --max-steps.";
  conclusions.give_up(
      UnknownReason::unfinished,
      cutoff == Cutoff::timeout
          ? fmt::format("The run was still going after {} s. {} A larger --timeout waits longer.",
                        job.timeout_s, kSmaller)
      : cutoff == Cutoff::memory
          ? fmt::format("The machine was about to run out of memory. {} Fewer ranks need less too.",
                        kSmaller)
      : cutoff == Cutoff::lost_server
          ? "The process from which lockstep starts the ranks was killed, perhaps by the script."
          : "The run was interrupted.");
}

}  // namespace lockstep::referee
