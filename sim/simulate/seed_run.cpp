#include "sim/simulate/seed_run.hpp"

#include <iterator>

#include "sim/check/judge.hpp"
#include "sim/check/unknown_reasons.hpp"

#include "sim/simulate/actors/attempt.hpp"
#include "sim/simulate/diagnosis.hpp"

namespace lockstep::simulate {
namespace {

class SeedRun {
 public:
  SeedRun(const Job& job, Count seed, const SimulationOptions& options, Budget& budget)
      : job_(job),
        options_(options),
        seeded_(seed),
        choices_(options.choices != nullptr ? *options.choices : seeded_),
        world_{choices_,
               budget,
               options.tracer,
               Faults(job.scenario(), choices_),
               Sessions(job.scenario()),
               Epochs(job, seed, options.resume, budget)} {
    result_.seed = seed;
  }

  SimulationResult run(const std::vector<Job>& reshaped) {
    const std::vector<Restart>& restarts = job_.scenario().restarts;
    const Job* job = &job_;
    Count start = 0;  // The optimizer step that the attempt starts from.
    for (std::size_t index = 0;; ++index) {
      Attempt attempt(world_, *job, result_.time, start);
      const bool scripted = index < restarts.size();
      const Count kill = scripted
                             ? saturating_add(start, restarts[index].after_steps)
                             : world_.faults.kill_step(start, last_optimizer_step(attempt, start));
      if (scripted || kill > 0) {
        attempt.kill_step = kill;
        attempt.checkpoint_step = kill - kill % job_.scenario().checkpoint_every;
      }
      world_.sessions.begin_attempt(attempt, static_cast<Count>(index));
      if (!attempt.crashed) run_attempt(attempt);
      if (!is_killed(attempt)) return finish(attempt);

      world_.sessions.end_attempt(attempt.now());
      result_.time = attempt.now() + (scripted ? ticks_in(restarts[index].downtime_s) : 0);
      for (const Rank& rank : attempt.ranks)
        attempt.trace(rank.span(Activity::killed), attempt.now(), attempt.now());
      if (scripted) job = &reshaped[index];
      if (!scripted) world_.faults.note_kill();
      start = attempt.checkpoint_step;
      result_.restarts.push_back({kill, start, job->shape(), !scripted});
      world_.epochs.restart(*job, start);
    }
  }

 private:
  /// The optimizer step at which the job would end, if all its epochs were like the present one.
  Count last_optimizer_step(Attempt& attempt, Count optimizer_step) {
    const EpochPlan& plan = world_.epochs.plan(world_.epochs.first());
    if (plan.raises()) return 0;
    const Loop& loop = attempt.loop;
    const Count each = plan.summary.fewest_optimizer_steps(loop);
    const Count now = plan.fewest_optimizer_steps();
    const Count later = saturating_mul(each, loop.epochs - world_.epochs.first() - 1);
    return std::min(loop.max_steps, saturating_add(optimizer_step, saturating_add(now, later)));
  }

  static bool is_killed(const Attempt& attempt) {
    return !attempt.crashed && std::ranges::any_of(attempt.ranks, &Rank::is_killed);
  }

  void run_attempt(Attempt& attempt) {
    constexpr Count kEventsBetweenLooks = 1 << 20;
    const Count last = last_optimizer_step(attempt, attempt.ranks[0].step());
    const EpochPlan& plan = world_.epochs.plan(world_.epochs.first());
    const bool runs_to_the_end =
        attempt.loop.epochs == 1 || plan.summary.fewest_batches == plan.summary.most_batches;
    for (Rank& rank : attempt.ranks) rank.advance(attempt);
    settle(attempt);
    while (run_events(attempt, kEventsBetweenLooks)) {
      const Count optimizer_step = attempt.ranks[0].step();
      if (options_.progress) options_.progress(optimizer_step, last);
      // Early failures have shown by now, so the run stops if the rest cannot fit the budget.
      const Count steps_left =
          std::min(last, attempt.kill_step < 0 ? last : attempt.kill_step) - optimizer_step;
      const Count events_in_step = 2 * std::ssize(attempt.ranks) *
                                   std::min(attempt.loop.grad_accum, plan.summary.fewest_batches);
      if (runs_to_the_end && steps_left > 1)
        attempt.budget.expect(saturating_mul(steps_left - 1, events_in_step));
    }
  }

  /// Runs up to `most` events, and returns whether more may remain.
  bool run_events(Attempt& attempt, Count most) {
    most = std::min(most, attempt.budget.left() + 1);
    const auto ranks = static_cast<ActorId>(attempt.ranks.size());
    const ActorId collective = attempt.collective_actor();
    std::uint64_t hash = result_.hash;
    Count simulated = 0;
    for (; simulated < most && !attempt.crashed; ++simulated) {
      const Tick time = attempt.queue.next_time();
      if (time == EventQueue::kNever || time > attempt.collectives.deadline()) break;
      const ActorId actor = attempt.queue.pop(time);
      hash = (std::rotl(hash, 23) ^ (static_cast<std::uint64_t>(time) << 24 ^ actor)) *
             0x9E3779B97F4A7C15;
      if (actor < ranks) {
        attempt.ranks[actor].advance(attempt);
      } else if (actor < collective) {
        attempt.workers[actor - ranks].wake(attempt);
      } else {
        resume_ranks(attempt);
      }
      if (attempt.collectives.complete()) settle(attempt);
    }
    result_.hash = hash;
    result_.events += simulated;
    attempt.budget.spend(simulated);
    if (attempt.now() > EventQueue::kNever / 64)
      throw OverBudget(Limit::size);  // This stops the run long before the clock overflows.
    return simulated == most;
  }

  /// Ends each collective that all ranks have reached. One may lead straight into the next.
  void settle(Attempt& attempt) {
    while (attempt.collectives.complete() && !attempt.crashed) {
      if (attempt.collectives.drifts() && !drift_) drift_ = drift_finding(attempt);
      join_ends_ = attempt.collectives.release();
      attempt.faults.ranks_met();
      if (const Tick delay = attempt.faults.slow_link(); delay > 0)
        return attempt.queue.wake_after(delay, attempt.collective_actor());
      resume_ranks(attempt);
    }
  }

  void resume_ranks(Attempt& attempt) const {
    if (join_ends_) {
      const Count optimizer_step = std::ranges::max(attempt.ranks, {}, &Rank::step).step();
      for (Rank& rank : attempt.ranks) rank.catch_up(optimizer_step);
    }
    if (attempt.loop.joins)
      attempt.budget.spend(std::ssize(attempt.ranks) / 8);  // Joined ranks cost time but no events.
    for (Rank& rank : attempt.ranks) {
      if (join_ends_ || rank.waits_in() != Activity::join) rank.resume(attempt);
    }
  }

  void note_unreached_restart() {
    const Count restarts = std::ssize(result_.restarts);
    const bool ended = result_.outcome == Outcome::completed || result_.outcome == Outcome::drifted;
    if (!ended || restarts >= std::ssize(job_.scenario().restarts)) return;
    result_.judgement.findings.push_back(check::unreached_restart(restarts + 1));
  }

  SimulationResult finish(Attempt& attempt) {
    Totals totals = world_.epochs.finish([&](Count number, Count epoch) {
      const Rank& rank = attempt.ranks[number];
      return rank.epoch() == epoch ? rank.taken() : rank.epoch() > epoch ? kMaxCount : 0;
    });
    result_.judgement = std::move(totals.judgement);
    result_.steps = std::move(totals.steps);
    result_.unread = totals.unread;
    result_.repeated = totals.repeated;
    result_.most_unread = totals.most_unread;
    result_.most_repeated = totals.most_repeated;
    result_.count_requests = world_.sessions.requests();
    result_.hash = scramble(result_.hash);
    for (const Fault kind : world_.faults.kinds())
      result_.faults.emplace_back(kind, world_.faults.count(kind));

    if (drift_) {
      result_.judgement.findings.push_back(*drift_);
      result_.outcome = Outcome::drifted;
    }
    diagnose_end(attempt, result_);
    if (totals.unequal_steps)
      explain_unequal_steps(job_, std::move(*totals.unequal_steps), result_);

    check::judge_settings(job_, result_.judgement);
    note_unreached_restart();
    if (check::verdict_depends_on_data(job_))
      result_.judgement.unknown_reasons.insert(UnknownReason::depends_on_data);
    result_.judgement.conclude(options_.policy);
    return std::move(result_);
  }

  const Job& job_;
  const SimulationOptions& options_;
  SeededChoices seeded_;
  Choices& choices_;
  World world_;
  SimulationResult result_;
  std::optional<Finding> drift_;
  bool join_ends_ = false;
};

}  // namespace

SimulationResult run_seed(const Job& job, const std::vector<Job>& reshaped, Count seed,
                          const SimulationOptions& options, Budget& budget) {
  return SeedRun(job, seed, options, budget).run(reshaped);
}

}  // namespace lockstep::simulate
