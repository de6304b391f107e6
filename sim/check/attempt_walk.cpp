#include "sim/check/attempt_walk.hpp"

namespace lockstep::check {
namespace {

/// Whether one of the batches [from, to) has fewer than `rows` rows.
bool has_batch_under(std::span<const BatchRun> batches, Count from, Count to, Count rows) {
  Count first = 0;
  for (const BatchRun& run : batches) {
    if (run.size < rows && std::max(first, from) < std::min(first + run.count, to)) return true;
    first += run.count;
  }
  return false;
}

}  // namespace

AttemptWalk::AttemptWalk(const Job& job, Epochs& ledger, Steps steps, Budget& budget)
    : job_(job),
      ledger_(ledger),
      steps_(steps),
      ranks_(job.shape().world_size,
             {.epoch = ledger.first(), .step = steps.start, .updates = steps.start}) {
  if (steps.kill == steps.start) return;
  const Loop& loop = job.loop();
  for (Count epoch = ledger.first();; ++epoch) {
    const std::shared_ptr<const EpochPlan> plan = ledger.shared_plan(epoch);
    if (plan->raises()) {
      loader_error_ = plan->summary.loader.error;
      return;
    }
    if (plans_.empty() || plans_.back() != plan) {
      epochs_.push_back({&plans_.emplace_back(plan)->summary, epoch, 0});
    }
    ++epochs_.back().epochs;
    budget.spend(std::ssize(ranks_));

    const Count leaving = walk_epoch(*plan, epoch);
    // A killed rank holds up the others only if they meet it at the end of the epoch.
    const bool is_held_up = is_killed_ && (loop.meets_after_epochs() || loop.joins);
    if (leaving == 0 || is_held_up || stalls_ || crashes_ || !loader_error_.empty()) return;
    ledger.leave(epoch, leaving);
    const Count furthest = loop.joins ? std::ranges::max(ranks_, {}, &Rank::step).step : 0;
    for (Rank& rank : ranks_) {
      if (rank.state != State::running) continue;
      rank.epoch = epoch + 1;
      rank.taken = 0;
      rank.step = std::max(rank.step, furthest);
    }
  }
}

/// Returns how many ranks go on to the next epoch.
Count AttemptWalk::walk_epoch(const EpochPlan& plan, Count epoch) {
  Count leaving = 0;
  for (const RankGroup& group : plan.summary.groups()) {
    Rank before{.epoch = -1};
    Rank after;
    for (Rank& rank : std::span(ranks_).subspan(group.first, group.ranks)) {
      if (rank.state != State::running || rank.epoch != epoch) continue;
      if (rank != before) after = after_epoch(before = rank, plan, group);
      rank = after;
      leaving += rank.state == State::running ? 1 : 0;
    }
  }
  return leaving;
}

AttemptWalk::Rank AttemptWalk::after_epoch(Rank rank, const EpochPlan& plan,
                                           const RankGroup& group) {
  const Loop& loop = job_.loop();
  const ResumePoint& from = plan.from();
  const Count batches = group.steps - from.batches_before;
  const Count skipped = std::min(batches, from.batches_skipped);
  const auto taken_after = [&](Count steps) {
    return skipped + std::min(batches - skipped, saturating_mul(steps, loop.grad_accum));
  };
  const auto steps_to = [](Count goal, Count done) {
    return goal > done ? goal - done : kMaxCount;
  };

  if (rank.epochs == 0) rank.epochs = loop.epochs_for(group.declared_steps);
  if (group.stalls) {
    stalls_ = true;
    rank.state = State::ended;
    return rank;
  }

  const Count to_stop = steps_to(loop.max_steps, rank.updates);
  const Count to_kill = steps_to(steps_.kill, rank.step);
  const Count steps =
      std::min({loop.optimizer_steps(group.steps, group.declared_steps, from.batches_done()),
                to_stop, to_kill});
  if (const Count to_save = steps_to(steps_.checkpoint, rank.step); to_save <= steps)
    ledger_.note_checkpoint(rank.epoch, taken_after(to_save));
  const bool is_cut = steps == to_stop || steps == to_kill;
  rank.taken = is_cut ? taken_after(steps) : batches;
  rank.step = saturating_add(rank.step, steps);
  rank.updates = saturating_add(rank.updates, steps);
  crashes_ |= loop.trains &&
              has_batch_under(plan.summary.batches(group), from.batches_before + skipped,
                              from.batches_before + rank.taken, job_.scenario().smallest_batch());

  if (is_cut) {
    rank.state = steps == to_stop ? State::ended : State::killed;
    is_killed_ |= rank.state == State::killed;
    return rank;
  }
  crashes_ |= !plan.is_remainder(rank.epoch) && loop.spins(group.steps, group.declared_steps);
  if (loop.end_epoch(group.steps, group.declared_steps).ends_job) {
    rank.state = State::ended;
  } else if (rank.epoch + 1 >= rank.epochs) {
    rank.state = State::ended;
    loader_error_ = job_.when_data_ends();
  }
  return rank;
}

}  // namespace lockstep::check
