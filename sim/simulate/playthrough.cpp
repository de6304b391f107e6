#include "sim/simulate/playthrough.hpp"

#include <iterator>

#include "sim/actors/stage.hpp"
#include "sim/check/judge.hpp"
#include "sim/scenario/keys.hpp"
#include "sim/simulate/diagnosis.hpp"

namespace lockstep {
namespace {

class Playthrough {
 public:
  Playthrough(const Job& job, Count seed, const SimulationOptions& options, Budget& budget)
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
    Count step = 0;
    for (std::size_t life = 0;; ++life) {
      Stage stage(world_, *job, result_.time, step);
      const bool scripted = life < restarts.size();
      const Count kill = scripted ? saturating_add(step, restarts[life].after_steps)
                                  : world_.faults.kill_step(step, last_step(stage, step));
      if (scripted || kill > 0) {
        stage.kill_step = kill;
        stage.checkpoint_step = kill - kill % job_.scenario().checkpoint_every;
      }
      play(stage);
      if (!is_killed(stage)) return finish(stage);

      result_.time = stage.now();
      for (const Rank& rank : stage.ranks)
        stage.trace(rank.span(Activity::killed), stage.now(), stage.now());
      if (scripted) job = &reshaped[life];
      if (!scripted) world_.faults.note_kill();
      step = stage.checkpoint_step;
      result_.restarts.push_back({kill, step, job->shape(), !scripted});
      world_.epochs.restart(*job, step);
    }
  }

 private:
  /// The optimizer step at which the job would end, if all its epochs were like the present one.
  Count last_step(Stage& stage, Count step) {
    const EpochPlan& plan = world_.epochs.plan(world_.epochs.first());
    if (plan.raises()) return 0;
    const Scenario& scenario = stage.scenario;
    const Count now = scenario.updates_in(
        std::max<Count>(plan.summary.fewest_steps - plan.from().batches_done(), 0));
    const Count later = saturating_mul(scenario.updates_in(plan.summary.fewest_steps),
                                       scenario.epochs - world_.epochs.first() - 1);
    return std::min(stage.max_steps, saturating_add(step, saturating_add(now, later)));
  }

  static bool is_killed(const Stage& stage) {
    return !stage.crashed && std::ranges::any_of(stage.ranks, &Rank::is_killed);
  }

  void play(Stage& stage) {
    constexpr Count kEventsBetweenLooks = 1 << 20;
    const Count last = last_step(stage, stage.ranks[0].step());
    const EpochPlan& plan = world_.epochs.plan(world_.epochs.first());
    const bool runs_to_the_end =
        stage.scenario.epochs == 1 || plan.summary.fewest_steps == plan.summary.most_steps;
    for (Rank& rank : stage.ranks) rank.advance(stage);
    settle(stage);
    while (play_events(stage, kEventsBetweenLooks)) {
      const Count step = stage.ranks[0].step();
      if (options_.progress) options_.progress(step, last);
      // A job that fails early has done so by now. One that cannot be afforded need not go on.
      const Count steps_left = std::min(last, stage.kill_step < 0 ? last : stage.kill_step) - step;
      const Count events_in_step = 2 * std::ssize(stage.ranks) *
                                   (stage.scenario.flush_accum ? 1 : stage.scenario.grad_accum);
      if (runs_to_the_end && steps_left > 1)
        stage.budget.expect(saturating_mul(steps_left - 1, events_in_step));
    }
  }

  /// Returns whether there may be more.
  bool play_events(Stage& stage, Count most) {
    most = std::min(most, stage.budget.left() + 1);
    const auto ranks = static_cast<ActorId>(stage.ranks.size());
    const ActorId collective = stage.collective_actor();
    std::uint64_t hash = result_.hash;
    Count played = 0;
    for (; played < most && !stage.crashed; ++played) {
      const Tick time = stage.queue.next_time();
      if (time == EventQueue::kNever || time > stage.collectives.deadline()) break;
      const ActorId actor = stage.queue.pop(time);
      hash = (std::rotl(hash, 23) ^ (static_cast<std::uint64_t>(time) << 24 ^ actor)) *
             0x9E3779B97F4A7C15;
      if (actor < ranks) {
        stage.ranks[actor].advance(stage);
      } else if (actor < collective) {
        stage.workers[actor - ranks].wake(stage);
      } else {
        resume_ranks(stage);
      }
      if (stage.collectives.complete()) settle(stage);
    }
    result_.hash = hash;
    result_.events += played;
    stage.budget.spend(played);
    if (stage.now() > EventQueue::kNever / 64)
      throw OverBudget();  // Long before the clock overflows.
    return played == most;
  }

  /// Ends each collective that all ranks have reached. One may lead straight into the next.
  void settle(Stage& stage) {
    while (stage.collectives.complete() && !stage.crashed) {
      if (stage.collectives.drifts() && !drift_) drift_ = drift_finding(stage);
      join_ends_ = stage.collectives.release();
      stage.faults.ranks_met();
      if (const Tick delay = stage.faults.slow_link(); delay > 0)
        return stage.queue.wake_after(delay, stage.collective_actor());
      resume_ranks(stage);
    }
  }

  void resume_ranks(Stage& stage) const {
    if (join_ends_) {
      const Count step = std::ranges::max(stage.ranks, {}, &Rank::step).step();
      for (Rank& rank : stage.ranks) rank.catch_up(step);
    }
    if (stage.joins)
      stage.budget.spend(std::ssize(stage.ranks) / 8);  // Those that have joined cost no event.
    for (Rank& rank : stage.ranks) {
      if (join_ends_ || rank.waits_in() != Activity::join) rank.resume(stage);
    }
  }

  void note_unreached_restart() {
    const Count restarts = std::ssize(result_.restarts);
    const bool ended = result_.outcome == Outcome::completed || result_.outcome == Outcome::drifted;
    if (!ended || restarts >= std::ssize(job_.scenario().restarts)) return;
    result_.judgement.add(FindingId::ignored_setting, Severity::warning, Cause::unreached_restart)
        .with(Fact::restart, restarts + 1)
        .detail = info(Key::restarts).name;
  }

  SimulationResult finish(Stage& stage) {
    Totals totals = world_.epochs.finish([&](Count number, Count epoch) {
      const Rank& rank = stage.ranks[number];
      return rank.epoch() == epoch ? rank.taken() : rank.epoch() > epoch ? kMaxCount : 0;
    });
    result_.judgement = std::move(totals.judgement);
    result_.steps = std::move(totals.steps);
    result_.unread = totals.unread;
    result_.repeated = totals.repeated;
    result_.count_requests = world_.sessions.requests();
    result_.hash = scramble(result_.hash);
    for (const Fault kind : world_.faults.kinds())
      result_.faults.emplace_back(kind, world_.faults.count(kind));

    if (drift_) {
      result_.judgement.findings.push_back(*drift_);
      result_.outcome = Outcome::drifted;
    }
    diagnose_end(stage, result_);

    Judgement settings;
    judge_settings(job_, settings);
    // The ledger's count of skipped rows covers those that the scenario's own checkpoint skips.
    std::ranges::copy_if(settings.findings, std::back_inserter(result_.judgement.findings),
                         [&](const Finding& finding) {
                           return finding.id == FindingId::ignored_setting ||
                                  result_.judgement.find(finding.id) == nullptr;
                         });
    note_unreached_restart();
    result_.judgement.doubts = result_.judgement.doubts | settings.doubts;
    if (job_.scenario().depends_on_data()) result_.judgement.doubts.insert(Doubt::depends_on_data);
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

SimulationResult play_through(const Job& job, const std::vector<Job>& reshaped, Count seed,
                              const SimulationOptions& options, Budget& budget) {
  return Playthrough(job, seed, options, budget).run(reshaped);
}

}  // namespace lockstep
