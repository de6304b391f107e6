#include "sim/referee/launch_rehearsal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/referee/event_runs.hpp"
#include "sim/referee/judge/resume.hpp"
#include "sim/referee/judge/rows.hpp"
#include "sim/referee/judge_attempt.hpp"
#include "sim/referee/other_runs.hpp"
#include "sim/referee/seen_scenario.hpp"

namespace lockstep::referee {
namespace {

// Shares of --timeout.
constexpr double kForTraining = 1.0 / 8;
constexpr double kForDraining = 1.0 / 30;
/// A pass with no more batches left is played to its end, so that the script's own limits apply.
constexpr Count kFewBatches = 200;

class LaunchRehearsal {
 public:
  LaunchRehearsal(Stage& stage, ScriptResult& result)
      : stage_(stage), job_(result.job), result_(result) {}

  bool run() {
    const Clock::time_point began = Clock::now();
    const Attempt whole = stage_.play(
        {.start = {.max_steps = job_.max_steps, .drain_seconds = job_.timeout_s * kForDraining},
         .watching = {.patience = in_seconds(job_.timeout_s * kForTraining), .drains = true},
         .log_prefix = ""});
    took_ = Clock::now() - began;
    const Played played{whole.record, whole.passes};
    if (whole.record.was_halted()) limit_ = whole.record.most_steps();
    result_.outcome = judge_attempt(whole, result_);
    describe_job(whole, result_);
    const bool has_next = has_ended(result_.outcome) && !limit_ && command_launches_again();
    if (result_.outcome == Outcome::completed) play_end_of_pass(played);

    OtherRuns others(stage_, whole, took_, result_);
    const TrainingRows rows = judge_rows(whole.passes, whole.record, others, result_);
    readers_ = rows.readers.empty() ? readers_by_inputs(whole.record) : rows.readers;
    judge_weights(whole.record, readers_, result_);
    carry_to_check(whole, others, result_);

    if (!job_.restarts.empty() && (whole.record.most_steps() > 0 || !has_next))
      restart(played, rows);
    is_sound() ? inject(played) : result_.fall_short(Gap::fails_without_events);
    return has_next;
  }

 private:
  bool is_sound() {
    result_.judgement.conclude(job_.policy);
    return has_ended(result_.outcome) && result_.judgement.verdict() == Verdict::safe;
  }

  bool command_launches_again() {
    try {
      const CommandRun::Request next = stage_.what_follows();
      if (next.kind == CommandRun::Request::Kind::start_over && job_.may_run_again())
        throw StartOver();
      if (next.status != 0) result_.fall_short(Gap::command_failed, std::to_string(next.status));
      return next.kind != CommandRun::Request::Kind::end;
    } catch (const NotStarted& error) {
      if (error.cutoff == Cutoff::none) throw;
      judge_cutoff(error.cutoff, job_, result_);
      return false;
    }
  }

  /// If the rehearsal stopped in a pass whose ranks have unequal batches, sees what they do there.
  void play_end_of_pass(const Played& played) {
    const auto pass = std::ranges::find_if(
        played.passes, [](auto& each) { return each.ranks.front().is_drained; });
    if (pass == played.passes.end()) return;
    const PassLog& shortest = *std::ranges::min_element(
        pass->ranks, {}, [](const PassLog& log) { return std::pair(!log.ended, log.delivered); });
    const std::optional<Count> limit = played.record.facts.batch_limit;
    if (limit && *limit <= shortest.delivered + shortest.left_out) return;
    if (!shortest.ended) return result_.fall_short(Gap::end_of_stream);
    if (std::ranges::all_of(
            pass->ranks, [&](const PassLog& log) { return log.delivered == shortest.delivered; }))
      return;
    if (!job_.may_run_again()) return result_.fall_short(Gap::end_of_stream);

    const Count accumulation = pass->accumulation();
    const bool is_far = pass->epoch == 1 && shortest.delivered - shortest.used > kFewBatches;
    const Count skipped =
        is_far ? std::max<Count>(shortest.delivered / accumulation - 4, 0) * accumulation : 0;
    const Count steps = shortest.began_at + (shortest.delivered - skipped) / accumulation + 4;
    const Attempt end = stage_.play({.start = {.max_steps = steps,
                                               .least_steps = steps,
                                               .skip = Skip{pass->loader().id.first, skipped}},
                                     .is_real = false,
                                     .log_prefix = "end-of-pass-"});
    result_.outcome = judge_attempt(end, result_);
  }

  /// The plan of the attempt that follows so many restarts.
  AttemptPlan start_number(std::size_t restarts) const {
    AttemptPlan plan{
        .start = {.restart = static_cast<Count>(restarts)},
        .log_prefix = restarts == 0 ? "killed-" : fmt::format("restart-{}-", restarts)};
    for (const ScriptRestart& restart : std::span(job_.restarts).first(restarts)) {
      if (restart.world_size) plan.world_size = restart.world_size;
      plan.start.more_args = restart.args;
    }
    if (restarts < job_.restarts.size())
      plan.start.kill_after = job_.restarts[restarts].after_steps;
    plan.start.max_steps = limit_;
    return plan;
  }

  void restart(const Played& uninterrupted, const TrainingRows& rows) {
    if (!has_ended(result_.outcome) || !result_.judgement.unknown_reasons.empty())
      return result_.fall_short(Gap::restarts_not_tried);
    std::vector<Played> starts;
    for (std::size_t number = 0; number <= job_.restarts.size(); ++number) {
      const Attempt& attempt = starts_.emplace_back(stage_.play(start_number(number)));
      const AttemptRecord& record = attempt.record;
      starts.push_back({record, attempt.passes});
      const Outcome outcome = judge_attempt(attempt, result_);
      if (number > 0) judge_restarted_weights(attempt);
      if (outcome != Outcome::completed) result_.outcome = outcome;
      if (!has_ended(outcome)) return;
      const auto due = attempt.start.kill_after;
      if (due && (!record.was_halted() || due >= limit_.value_or(kMaxCount))) {
        return result_.fall_short(
            Gap::restart_not_reached,
            fmt::format("{} is due after {} optimizer steps, and the job ended after {}",
                        number + 1, *due,
                        std::min(record.most_steps(), limit_.value_or(kMaxCount))));
      }
    }
    judge_resume(uninterrupted, starts, rows.expected, result_);
  }

  Readers readers_in(const AttemptRecord& record) const {
    return record.ranks.size() == readers_.size() ? readers_ : Readers();
  }

  void judge_restarted_weights(const Attempt& attempt) {
    Conclusions own;
    judge_weights(attempt.record, readers_in(attempt.record), own);
    for (Finding& finding : own.judgement.findings)
      result_.add(finding.with(Fact::restart, attempt.start.restart));
  }

  Attempt replay_last_restart(AttemptPlan plan) {
    for (std::size_t number = 0; number < job_.restarts.size(); ++number)
      stage_.play(start_number(number));
    const AttemptPlan usual = start_number(job_.restarts.size());
    plan.world_size = usual.world_size;
    plan.start.restart = usual.start.restart;
    plan.start.more_args = usual.start.more_args;
    return stage_.play(std::move(plan));
  }

  void inject(const Played& played) {
    const QuietRun whole{played, readers_,
                         [&](AttemptPlan plan) { return stage_.play(std::move(plan)); }};
    if (starts_.size() != job_.restarts.size() + 1)
      return try_rare_events(whole, whole, took_, result_);
    const Attempt& last = starts_.back();
    const Played restarted{last.record, last.passes};
    try_rare_events(
        whole,
        {restarted, readers_in(last.record),
         std::bind_front(&LaunchRehearsal::replay_last_restart, this), last.start.restart},
        took_, result_);
  }

  Stage& stage_;
  const ScriptJob& job_;
  ScriptResult& result_;
  Clock::duration took_{};
  std::optional<Count> limit_;  ///< The optimizer steps after which the job was halted.
  Readers readers_;
  std::deque<Attempt> starts_;
};

}  // namespace

bool rehearse_launch(Stage& stage, ScriptResult& result) try {
  return LaunchRehearsal(stage, result).run();
} catch (const NotStarted& error) {
  if (error.cutoff != Cutoff::none) judge_cutoff(error.cutoff, result.job, result);
  result.give_up(error.reason, error.why);
  result.outcome = Outcome::unknown;
  result.failing_output = error.output;
  return false;
}

}  // namespace lockstep::referee
