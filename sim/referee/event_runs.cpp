#include "sim/referee/event_runs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/referee/judge_attempt.hpp"

namespace lockstep::referee {
namespace {

/// What the run with one event may take, beyond three times the quiet run.
constexpr double kShareOfTimeout = 1.0 / 15;

class EventRuns {
 public:
  EventRuns(const QuietRun& quiet, Clock::duration took, ScriptResult& result)
      : quiet_(quiet.played.record), run_(quiet), took_(took), result_(result) {}

  void run(const Trial& trial, Conclusions& conclusions) {
    std::vector<Finding>& findings = result_.judgement.findings;
    const auto is_of_this_event = [&](const Finding& finding) {
      return finding.injected.starts_with(name_of(trial.strike.injection.event));
    };
    if (std::ranges::any_of(findings, is_of_this_event)) return;
    std::optional<Finding> fault = play(trial.strike, conclusions);
    Conclusions unwanted;
    for (const Strike& strike : fault ? std::span(trial.simpler) : std::span<const Strike>()) {
      if (auto simpler = play(strike, unwanted)) {
        fault = std::move(simpler);
        break;
      }
    }
    if (fault && run_.restart > 0) fault->with(Fact::restart, run_.restart);
    if (fault) findings.push_back(std::move(*fault));
  }

  std::set<std::string_view> struck;

 private:
  std::optional<Finding> play(const Strike& strike, Conclusions& conclusions) {
    const std::string name(name_of(strike.injection.event));
    const auto is_over = [&](const AttemptRecord& record) {
      return record.first_own_failure() != nullptr || is_back_in_step(record, quiet_, strike);
    };
    AttemptPlan plan{.start = {.strike = strike},
                     .watching = {is_over},
                     .time = in_seconds(result_.job.timeout_s * kShareOfTimeout) + 3 * took_,
                     .is_real = false,
                     .log_prefix = name + "-"};
    if (quiet_.was_halted()) plan.start.max_steps = quiet_.most_steps();
    std::optional<Attempt> attempt;
    try {
      if (strike.injection.rank < quiet_.world_size()) attempt = run_.replay(std::move(plan));
    } catch (const NotStarted& error) {
      return fall_short(error.cutoff, name, conclusions);
    }
    if (!attempt || !attempt->record.ranks[*strike.injection.rank].struck)
      return fall_short(attempt ? attempt->cutoff : Cutoff::none, name, conclusions);
    const AttemptRecord& record = attempt->record;
    struck.insert(name_of(strike.injection.event));
    // Replicas that differ between averagings do so after an event too.
    const bool may_differ =
        result_.allowances.contains(Allowance::averaging) || result_.has(Gap::no_second_averaging);
    if (auto fault =
            judge_strike(record, strike, may_differ ? std::nullopt : std::optional(run_.readers)))
      return fault;
    // Ranks that are out of step would part only at the end, which this run did not reach.
    const bool is_open = record.was_halted() && !is_over(record) && !have_equal_counts(record);
    if (attempt->cutoff != Cutoff::none || is_open)
      fall_short(is_open ? Cutoff::timeout : attempt->cutoff, name, conclusions);
    return std::nullopt;
  }

  static bool have_equal_counts(const AttemptRecord& record) {
    return std::ranges::all_of(record.ranks, [&](const RankRecord& rank) {
      return rank.steps() > 0 && record.ranks[0].steps() > 0 &&
             rank.step_records.back().counts.fetched ==
                 record.ranks[0].step_records.back().counts.fetched;
    });
  }

  std::nullopt_t fall_short(Cutoff cutoff, const std::string& event,
                            Conclusions& conclusions) const {
    if (cutoff == Cutoff::interrupt) judge_cutoff(cutoff, result_.job, conclusions);
    conclusions.fall_short(
        cutoff == Cutoff::none ? Gap::event_did_not_strike : Gap::event_out_of_time, event);
    return std::nullopt;
  }

  const AttemptRecord& quiet_;
  const QuietRun& run_;
  Clock::duration took_;
  ScriptResult& result_;
};

}  // namespace

void try_rare_events(const QuietRun& uninterrupted, const QuietRun& last, Clock::duration took,
                     ScriptResult& result) {
  const ScriptJob& job = result.job;
  std::vector<Injection> usual = job.inject.value_or(every_rare_event());
  if (usual.empty()) return result.fall_short(Gap::not_injected);
  const auto is_placed = [](const Injection& each) { return each.rank.has_value(); };
  std::vector<Injection> placed;
  std::ranges::copy_if(usual, std::back_inserter(placed), is_placed);
  std::erase_if(usual, is_placed);
  const std::vector<Trial> early = trials_for(usual, uninterrupted.played);
  if (early.empty() && placed.empty()) return;
  if (!job.may_run_again()) return result.fall_short(Gap::events_need_second_run);

  EventRuns first(uninterrupted, took, result);
  for (const Trial& trial : early) first.run(trial, result);
  EventRuns second(last, took, result);
  for (const Trial& trial : trials_for(placed, last.played)) second.run(trial, result);
  Conclusions unwanted;  // A drawn event may well find nothing to strike.
  for (const Trial& trial : drawn_trials(usual, last.played, job.drawn_events, job.draw_seed))
    second.run(trial, unwanted);

  for (const CouldStrike& chance : uninterrupted.played.record.ranks.back().could_strike) {
    if (chance.event == "signal" && chance.is_librarys &&
        std::ranges::count(usual, RareEvent::signal, &Injection::event) > 0)
      result.fall_short(Gap::librarys_signal, chance.detail);
  }
  first.struck.merge(second.struck);
  result.shown[Check::rare_events] =
      fmt::format("The ranks stay together after {}.", fmt::join(first.struck, ", "));
}

}  // namespace lockstep::referee
