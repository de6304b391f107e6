#include "sim/check/restarts.hpp"

#include "sim/check/attempt_walk.hpp"
#include "sim/check/judge.hpp"
#include "sim/check/unknown_reasons.hpp"

namespace lockstep::check {
namespace {

enum class Ending { killed, finished, failed, unknown };

class Follower {
 public:
  Follower(const Job& job, CollectiveJudge& collectives, Budget& budget, Judgement& judgement)
      : job_(job),
        reshaped_(reshaped_jobs(job)),
        collectives_(collectives),
        budget_(budget),
        judgement_(judgement),
        epochs_(job, job.scenario().seed, remainder_by_rule, budget) {}

  std::optional<History> follow() {
    const Scenario& scenario = job_.scenario();
    if (scenario.depends_on_data() || scenario.shuffle_buffer > 1) return std::nullopt;
    const Job* job = &job_;
    Count start = 0;
    for (std::size_t index = 0;; ++index) {
      const bool restarts = index < scenario.restarts.size();
      const Count kill =
          restarts ? saturating_add(start, scenario.restarts[index].after_steps) : kMaxCount;
      const Count checkpoint = kill - kill % scenario.checkpoint_every;
      const AttemptWalk walk(*job, epochs_, {start, checkpoint, kill}, budget_);
      const Ending ending = kill == start ? Ending::killed : judge_attempt(*job, walk, start, kill);
      if (ending == Ending::unknown) return std::nullopt;
      if (ending != Ending::killed) {
        if (ending == Ending::finished && restarts)
          judgement_.findings.push_back(unreached_restart(static_cast<Count>(index) + 1));
        return finish([&](Count rank, Count epoch) { return walk.taken(rank, epoch); });
      }

      job = &reshaped_[index];
      start = checkpoint;
      history_.restarts.push_back({kill, start, job->shape()});
      epochs_.restart(*job, start);
      if (scenario.session_ttl_s &&
          scenario.restarts[index].downtime_s >= *scenario.session_ttl_s &&
          epochs_.sources_begun() > 0) {
        judgement_.findings.push_back(expired_at_restore(static_cast<Count>(index) + 1));
        return finish([](Count, Count) { return Count{0}; });
      }
    }
  }

 private:
  /// The walk lets no rank wait for another, so the Traces must show that none waits for ever.
  Ending judge_attempt(const Job& job, const AttemptWalk& walk, Count start, Count kill) {
    for (const EpochGroup& group : walk.epochs()) {
      if (may_time_out(job, *group.pass))
        judgement_.unknown_reasons.insert(UnknownReason::slow_ranks);
    }
    if (!walk.loader_error().empty()) judgement_.absorb({{loader_finding(walk.loader_error())}});
    if (walk.stalls() && walk.is_killed() && !job.loop().meets_on_every_batch())
      return Ending::unknown;
    const bool fails = walk.stalls() || walk.crashes() || !walk.loader_error().empty();
    if (walk.epochs().empty()) return Ending::failed;

    Job until_killed = job;
    if (walk.is_killed()) {
      Loop loop = job.loop();
      loop.max_steps = std::min(loop.max_steps, kill);
      loop.at_end = {};
      until_killed.use_loop(loop);
    }
    Judgement matched;
    collectives_.judge(until_killed, walk.epochs(), budget_, matched,
                       {{{walk.epochs().front().first, start}, walk.batches_done()}});
    judgement_.unknown_reasons = judgement_.unknown_reasons | matched.unknown_reasons;

    if (!matched.errors().empty()) {
      const Parting& parting = *matched.findings.front().parting;
      const auto is_kill = [&](const Parting::Side& side) {
        return side.call.what == Activity::exit && walk.is_killed(side.rank);
      };
      if (!is_kill(parting.one) && !is_kill(parting.other)) {
        judgement_.findings.push_back(matched.findings.front());
        return Ending::failed;
      }
      // Where ranks meet on every batch, the kill leaves one waiting short of where the walk has
      // it.
      if (job.loop().meets_on_every_batch() && !job.loop().joins) return Ending::unknown;
    }
    return fails ? Ending::failed : walk.is_killed() ? Ending::killed : Ending::finished;
  }

  History finish(const std::function<Count(Count, Count)>& taken) {
    Totals totals = epochs_.finish(taken);
    if (totals.unequal_steps && job_.scenario().mode != Mode::predict)
      judgement_.absorb({{*totals.unequal_steps}});
    judgement_.absorb(std::move(totals.judgement));
    history_.most_unread = totals.most_unread;
    history_.most_repeated = totals.most_repeated;
    return std::move(history_);
  }

  const Job& job_;
  std::vector<Job> reshaped_;
  CollectiveJudge& collectives_;
  Budget& budget_;
  Judgement& judgement_;
  Epochs epochs_;
  History history_;
};

}  // namespace

std::optional<History> follow_restarts(const Job& job, CollectiveJudge& collectives, Budget& budget,
                                       Judgement& judgement) {
  return Follower(job, collectives, budget, judgement).follow();
}

Finding unreached_restart(Count restart) {
  Finding finding(FindingId::ignored_setting, Severity::warning, Cause::unreached_restart);
  finding.with(Fact::restart, restart).detail = "restarts";
  return finding;
}

Finding expired_at_restore(Count restart) {
  Finding finding(FindingId::session_expired, Severity::error, Cause::at_restore);
  return finding.with(Fact::restart, restart).with(Fact::source, 0);
}

}  // namespace lockstep::check
