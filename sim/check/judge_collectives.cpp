#include "sim/check/judge_collectives.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <compare>
#include <utility>

namespace lockstep::check {
namespace {

bool is_uneven(const EpochGroup& group) { return group.pass->is_uneven(); }

/// Orders ranks by what their Traces depend on.
std::strong_ordering compare_ranks(std::span<const EpochGroup> epochs, bool by_sizes, Count one,
                                   Count other) {
  const auto by_run = [](BatchRun a, BatchRun b) {
    return std::pair(a.size, a.count) <=> std::pair(b.size, b.count);
  };
  for (const EpochGroup& group : epochs) {
    const RankGroup& a = group.pass->group_of(one);
    const RankGroup& b = group.pass->group_of(other);
    std::strong_ordering order =
        std::pair(a.steps, a.declared_steps) <=> std::pair(b.steps, b.declared_steps);
    if (std::is_eq(order) && by_sizes) {
      const auto mine = group.pass->batches(a);
      const auto theirs = group.pass->batches(b);
      order = std::lexicographical_compare_three_way(mine.begin(), mine.end(), theirs.begin(),
                                                     theirs.end(), by_run);
    }
    if (std::is_neq(order)) return order;
  }
  return std::strong_ordering::equal;
}

}  // namespace

Finding unequal_steps_finding(const Loop& loop, const PassSummary& pass) {
  const Cause joined = loop.grad_accum == 1 ? Cause::joined : Cause::join_unproven;
  Finding finding(FindingId::unequal_steps, Severity::warning,
                  loop.joins ? joined : Cause::same_collectives);
  double ranks = 0;
  double idle_batches = 0;
  for (const RankGroup& group : pass.groups()) {
    if (group.steps == pass.fewest_batches) finding.ranks.add(group.first, group.ranks);
    ranks += static_cast<double>(group.ranks);
    idle_batches +=
        static_cast<double>(group.ranks) * static_cast<double>(pass.most_batches - group.steps);
  }
  finding.idle_share = idle_batches / ranks / static_cast<double>(pass.most_batches);
  finding.with(Fact::step, pass.fewest_batches + 1)
      .with(Fact::steps, pass.fewest_batches)
      .with(Fact::most_batches, pass.most_batches);
  return finding;
}

void CollectiveJudge::judge(const Job& job, std::span<const EpochGroup> epochs, Budget& budget,
                            Judgement& judgement, const std::optional<Restart>& from) {
  job_ = &job;
  from_ = from;
  epochs_ = epochs;
  budget_ = &budget;
  if (const auto uneven = std::ranges::find_if(epochs, is_uneven); uneven != epochs.end())
    return report_unequal_steps(*uneven, judgement);
  if (!gathers() && !job.loop().stops_at_length) return;
  find_distinct_ranks(0);
  const std::optional<Parting> parted = parting(from_);
  if (!parted) return;
  Finding& finding = judgement.add(FindingId::collective_mismatch, Severity::error);
  finding.with(Fact::epoch, parted->one.call.epoch)
      .with(Fact::step, parted->one.call.batch)
      .with(Fact::peer, parted->other.rank);
  finding.ranks.add(parted->one.rank);
  finding.detail =
      fmt::format("{} {}", name_of(parted->one.call.what), name_of(parted->other.call.what));
  finding.parting = parted;
}

void CollectiveJudge::report_unequal_steps(const EpochGroup& first_uneven, Judgement& judgement) {
  const Loop& loop = job_->loop();
  find_distinct_ranks(
      std::ranges::min_element(first_uneven.pass->groups(), {}, &RankGroup::steps)->first);
  std::optional<Parting> parted = parting(from_);
  const bool drifts = !parted && !loop.joins && loop.epochs > 1 && (parted = drift());

  // The latest uneven pass before the parting is the one to blame.
  const EpochGroup* blamed = &first_uneven;
  for (const EpochGroup& group : epochs_) {
    if (parted && is_uneven(group) &&
        group.first < std::min(parted->one.call.epoch, parted->other.call.epoch))
      blamed = &group;
  }
  Finding finding = unequal_steps_finding(loop, *blamed->pass);
  if (blamed->first > 0) finding.with(Fact::epoch, blamed->first + 1);
  if (finding.cause == Cause::join_unproven)
    judgement.unknown_reasons.insert(UnknownReason::join_with_accumulation);

  if (drifts && loop.tolerates_drift) {
    finding.cause = Cause::tolerated_drift;
  } else if (parted) {
    finding.severity = Severity::error;
    finding.cause = Cause::plain;
    finding.parting = parted;
  }
  const Scenario& scenario = job_->scenario();
  const bool may_restart = loop.trains || scenario.faults || !scenario.restarts.empty();
  if (finding.severity == Severity::warning && !loop.joins && may_restart && !from_)
    try_restarts(finding);
  // Unequal counts are ordinary in inference, so there only their harm is reported.
  if (scenario.mode != Mode::predict || finding.parting)
    judgement.findings.push_back(std::move(finding));
}

void CollectiveJudge::find_distinct_ranks(Count reference) {
  const auto order = [&](Count one, Count other) {
    return compare_ranks(epochs_, gathers(), one, other);
  };
  reference_ = reference;
  ranks_.clear();
  for (const EpochGroup& epoch : epochs_) {
    budget_->spend(std::ssize(epoch.pass->groups()) * (std::ssize(epochs_) - 1));
    for (const RankGroup& group : epoch.pass->groups()) {
      if (std::is_neq(order(group.first, reference))) ranks_.push_back(group.first);
    }
  }
  std::ranges::sort(ranks_, [&](Count a, Count b) {
    const std::strong_ordering kinds = order(a, b);
    return std::is_eq(kinds) ? a < b : std::is_lt(kinds);
  });
  ranks_.erase(
      std::ranges::unique(ranks_, [&](Count a, Count b) { return std::is_eq(order(a, b)); })
          .begin(),
      ranks_.end());
}

void CollectiveJudge::trace(Count rank, Calls kept, const std::optional<Restart>& from,
                            Trace& trace) {
  budget_->spend(std::ssize(epochs_));
  rank_epochs_.clear();
  for (const auto& [pass, first, epochs] : epochs_) {
    const RankGroup& group = pass->group_of(rank);
    RankEpochs own{epochs, group.steps, group.declared_steps, pass->batches(group),
                   first == 0 && job_->checkpoint() != nullptr};
    if (from && from->start.epoch >= first) {
      if (from->start.epoch - first >= epochs) continue;
      rank_epochs_.push_back({1, own.batches, own.length, own.sizes, true, from->batches});
      own.epochs -= from->start.epoch - first + 1;
    }
    if (own.epochs > 0) rank_epochs_.push_back(own);
  }
  trace_rank(job_->loop(), rank_epochs_, kept, trace, from ? from->start : TraceStart{});
}

/// Wherever two ranks part, the reference parts from one of them as early.
std::optional<Parting> CollectiveJudge::earliest(Calls kept, Calls among,
                                                 const std::optional<Restart>& from) {
  const bool any_will_do =
      among.empty() && detail_ == Detail::counts && job_->scenario().restarts.empty();
  std::optional<Parting> first;
  if (!ranks_.empty()) trace(reference_, kept, from, one_);
  for (const Count rank : ranks_) {
    trace(rank, kept, from, other_);
    if (any_will_do && one_.nodes[0].length != other_.nodes[0].length) return Parting{};
    const std::optional<Parting> found = matcher_(one_, other_, *budget_);
    if (!found || (first && first->position <= found->position)) continue;
    if (!among.empty() && (among & Calls{found->one.call.what, found->other.call.what}).empty())
      continue;
    first = found;
    first->one.rank = reference_;
    first->other.rank = rank;
  }
  return first;
}

std::optional<Parting> CollectiveJudge::parting(const std::optional<Restart>& from) {
  return earliest(collectives_of(job_->loop()), {}, from);
}

/// Finds where one rank begins an epoch while another still mixes values of the one before.
std::optional<Parting> CollectiveJudge::drift() {
  return earliest(kMixesValues | Calls{Activity::next_epoch}, kMixesValues, from_);
}

/// A restart resets the wrapper and puts all ranks at one batch. That shows only in the batches at
/// an epoch's end, so the last optimizer steps of a group's first and last epoch are tried.
void CollectiveJudge::try_restarts(Finding& finding) {
  const Loop& loop = job_->loop();
  Count steps_before = 0;
  for (const auto& [pass, first, epochs] : epochs_) {
    const Count each = pass->fewest_optimizer_steps(loop);
    const Count longest = std::max(each, pass->most_batches / loop.grad_accum);
    const Count reached =
        longest > 0
            ? std::min(epochs, ceil_div(loop.max_steps - steps_before, std::max<Count>(each, 1)))
            : 0;
    for (const Count epoch : {Count{0}, reached - 2, reached - 1}) {
      if (!pass->is_uneven() || epoch < 0 || epoch >= reached) continue;
      for (Count step = std::max<Count>(each - 2, 0); step <= std::min(each + 1, longest); ++step) {
        const Count done =
            saturating_add(steps_before, saturating_add(saturating_mul(epoch, each), step));
        if (done == 0 || done >= loop.max_steps) continue;
        finding.parting =
            parting(Restart{{first + epoch, done},
                            std::min(saturating_mul(step, loop.grad_accum), pass->fewest_batches)});
        if (!finding.parting) continue;
        finding.with(Fact::optimizer_step, done).cause = Cause::fails_after_restart;
        return;
      }
    }
    steps_before =
        std::min(loop.max_steps, saturating_add(steps_before, saturating_mul(each, reached)));
  }
}

}  // namespace lockstep::check
