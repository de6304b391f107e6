#include "fuzz/oracles/own_oracle.hpp"

#include <iterator>

#include "fuzz/generators/generate.hpp"
#include "fuzz/oracles/agreement.hpp"
#include "fuzz/oracles/promise_violations.hpp"
#include "sim/base/error.hpp"
#include "sim/check/promises/exact_resume.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::fuzz {
namespace {

// Larger cases skip the row-by-row model, but their promises are still checked.
constexpr Count kRowsToModel = 3000;
constexpr Policy kToCheck{.budget = 10'000'000};
constexpr Policy kToSimulate{.budget = 20'000};

/// The row-by-row model does not cover these keys.
constexpr KeySet kOfTheRun{
    Key::faults,          Key::session_counts, Key::restarts, Key::shuffle_buffer, Key::keep_rate,
    Key::batch_cost_size, Key::shuffle_shards, Key::read_ms,  Key::compute_ms,     Key::timeout_s};

Job calmed(Job job, KeySet keys) {
  job.edit([&](Scenario& scenario) {
    for (const Key key : keys) unset_key(scenario, key);
    stop_shuffling(job, scenario);
  });
  return job;
}

}  // namespace

Violations OwnOracle::judge(const Scenario& scenario) {
  try {
    if (is_ring(scenario)) {
      judge_ring(scenario);
    } else {
      judge_job(scenario);
    }
  } catch (const InputError&) {
    violations_.clear();
    throw;
  } catch (const std::exception& error) {
    fail("internal-error", error.what());
  }
  return std::exchange(violations_, {});
}

void OwnOracle::fail(const char* id, std::string detail) {
  if (!detail.empty()) violations_.push_back({id, std::move(detail)});
}

Scenario OwnOracle::as_mutant_has_it(Scenario scenario) const {
  if (mutant_ != nullptr && mutant_->rewrite != nullptr) mutant_->rewrite(scenario);
  return scenario;
}

void OwnOracle::judge_job(const Scenario& scenario) {
  const Strategy* planted = mutant_ != nullptr ? mutant_->planner : nullptr;
  const Job job = planted != nullptr ? Job(scenario, *planted) : Job(scenario);
  add_broken_promises(promises_.check(job, job.promises(), kToCheck.budget), violations_);
  // A mutant's plan may run outside its sources, which only the promise checker can handle.
  if (planted != nullptr) return;
  if (&job.strategy() == &strategies::kExactStream)
    fail("exact-resume",
         stream_chain_fault(job, mutant_ != nullptr ? mutant_->left_after : nullptr));
  if (job.is_mix()) {
    const MixArithmetic mix = mutant_ != nullptr ? mutant_->mix : MixArithmetic{};
    std::ranges::move(broken_mix_promises(job.scenario(), mix), std::back_inserter(violations_));
  }

  Job calm = calmed(job, kOfTheRun);
  if (mutant_ != nullptr && mutant_->loop != nullptr) {
    Loop loop = calm.loop();
    mutant_->loop(scenario, loop);
    calm.use_loop(loop);
  }
  const simulate::SimulationResult simulated_calm =
      simulate::simulate_job(calm, {.policy = kToSimulate, .seeds = 1, .choices = order_});
  const bool misleads_checker = mutant_ != nullptr && mutant_->part == Part::checker;
  judge_agreement(
      calm,
      checker_.check(misleads_checker ? Job(as_mutant_has_it(calm.scenario())) : calm, kToCheck),
      simulated_calm);
  if (mutant_ != nullptr && is_of_loops(mutant_->part)) return;
  if ((scenario.given & kOfTheRun).empty()) return;

  simulate::SimulationOptions options{.policy = kToSimulate, .seeds = 1, .choices = order_};
  if (mutant_ != nullptr && mutant_->resume != nullptr) options.resume = mutant_->resume;
  const Job really(as_mutant_has_it(scenario));
  const simulate::SimulationResult simulated = simulate::simulate_job(really, options);
  if (simulated.outcome == Outcome::unknown) return;
  if (order_ == nullptr && simulate::simulate_job(really, options).hash != simulated.hash)
    fail("not-repeatable", "one seed gives two sequences of events");
  if (!gets_to_end(simulated.outcome) && simulated.judgement.verdict() != Verdict::unsafe)
    fail("simulator-disagrees", "the job fails with no error");
  const Judgement checked = checker_.check(really, kToCheck).judgement;
  if (simulated.judgement.verdict() == Verdict::unsafe && checked.verdict() == Verdict::safe) {
    fail("checker-disagrees", "it says safe, but the simulator finds an error");
  }
  if (mutant_ == nullptr) fail("checker-disagrees", restarts_disagree(job, checked, simulated));
  judge_resume(job, simulated);
  judge_sessions(job, simulated);
  if (simulated_calm.judgement.verdict() == Verdict::safe) judge_survival(job, checked, simulated);
  if (!scenario.restarts.empty()) judge_ledger(calmed(job, kOfTheRun - KeySet{Key::restarts}));
}

void OwnOracle::judge_agreement(const Job& calm, const check::CheckResult& checked,
                                const simulate::SimulationResult& simulated) {
  if (checked.judgement.unknown_reasons.contains(UnknownReason::over_budget)) return;
  RowModel model;
  try {
    model = model_rows(calm, kRowsToModel);
  } catch (const OverBudget&) {
    return;
  }
  fail("checker-disagrees", checker_disagrees(checked, model));
  fail("plan-disagrees", plan_disagrees(calm, model));
  if (simulated.outcome != Outcome::unknown)
    fail("simulator-disagrees", simulator_disagrees(calm, simulated, checked, model));
}

void OwnOracle::judge_ledger(const Job& job) try {
  const std::optional<RestartModel> model = model_restarts(job, kRowsToModel);
  if (!model) return;
  const simulate::SimulationResult simulated =
      simulate::simulate_job(job, {.policy = kToSimulate, .seeds = 1});
  if (simulated.outcome == Outcome::completed)
    fail("simulator-disagrees", ledger_disagrees(simulated, *model));
} catch (const OverBudget&) {  // The case is too large for the model.
}

void OwnOracle::judge_resume(const Job& job, const simulate::SimulationResult& simulated) {
  const Scenario& scenario = job.scenario();
  if (!job.promises().contains(Promise::exact_resume) || !check::exact_resume_applies(job)) return;
  if (check::breaks_exact_resume(job, simulated.judgement) || simulated.repeated > 0)
    return fail("exact-resume", "a resume skips or repeats rows");

  Count most_dropped = job.shape().world_size * job.shape().batch_size;
  for (const check::RestartRecord& restart : simulated.restarts)
    most_dropped = std::max(most_dropped, restart.shape.world_size * restart.shape.batch_size);
  const bool reads_all = !scenario.limit_batches && !scenario.stop_together &&
                         !(job.loop().stops_at_length && scenario.declared_steps) &&
                         !scenario.depends_on_data();
  if (reads_all &&
      simulated.unread > saturating_mul(job.loop().epochs,
                                        scenario.mode == Mode::predict ? 0 : most_dropped - 1)) {
    fail("exact-resume",
         fmt::format("{} rows are unread, more than a last pass may drop", simulated.unread));
  }
}

void OwnOracle::judge_sessions(const Job& job, const simulate::SimulationResult& simulated) {
  const Scenario& scenario = job.scenario();
  if (simulated.judgement.find(FindingId::session_throttled) != nullptr &&
      simulate::seconds_in(simulated.time) < static_cast<double>(scenario.session_retries)) {
    fail("retries",
         "a request gave up before its retries, a second apart at least, could have run");
  }
  if (simulated.outcome != Outcome::completed || !simulated.restarts.empty() ||
      scenario.session_rate > 0 || scenario.faults || scenario.max_steps ||
      simulated.judgement.find(FindingId::empty_pass) != nullptr)
    return;
  const JobShape& shape = job.shape();
  const std::array fetchers{Count{0}, shape.world_size * shape.num_workers * scenario.epochs,
                            Count{1}, shape.world_size};
  const Count expected =
      fetchers[static_cast<std::size_t>(scenario.session_counts)] * job.sources();
  if (simulated.count_requests != expected)
    fail("request-count",
         fmt::format("{} requests were made, not {}", simulated.count_requests, expected));
}

/// Faults, slow sessions and same-shape restarts must not harm a job that is safe without them,
/// unless the checker warns of it.
void OwnOracle::judge_survival(const Job& job, const Judgement& checked,
                               const simulate::SimulationResult& simulated) {
  const Scenario& scenario = job.scenario();
  constexpr KeySet kMayHarm{Key::shuffle_buffer, Key::keep_rate, Key::batch_cost_size,
                            Key::shuffle_shards, Key::timeout_s, Key::session_rate,
                            Key::session_fails};
  if (job.shuffles() || !(scenario.given & kMayHarm).empty()) return;
  if (scenario.session_counts == SessionCounts::rank0 && scenario.session_ready_s > 1) return;
  if (!simulated.restarts.empty()) {
    const Finding* unequal = checked.find(FindingId::unequal_steps);
    if (unequal != nullptr && unequal->cause == Cause::fails_after_restart)
      return;  // It was foretold.
    // A replanned pass may end with other batches, and so is another job.
    const bool replans = job.checkpoint_rule() != CheckpointRule::step_count;
    const bool sound =
        !replans || (job.checkpoint_rule() == CheckpointRule::consumed &&
                     job.promises().contains(Promise::exact_resume) && !job.pipeline() &&
                     !scenario.declared_steps && !scenario.endless);
    if (!sound || std::ranges::any_of(scenario.restarts, &Restart::states_shape)) return;
  }
  if (simulated.judgement.verdict() == Verdict::unsafe) {
    fail("survives-faults", fmt::format("a job that is safe without them ends in {}",
                                        name_of(simulated.judgement.findings.front().id)));
  }
}

}  // namespace lockstep::fuzz
