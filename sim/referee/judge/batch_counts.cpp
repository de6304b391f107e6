#include "sim/referee/judge/batch_counts.hpp"

#include <algorithm>

#include "sim/referee/judge/collectives.hpp"
#include "sim/referee/judge/sites.hpp"

namespace lockstep::referee {
namespace {

/// The finding for a pass in which some rank ran out of batches before another, if one did.
std::optional<Finding> unequal_steps(const ScriptPass& pass, Severity severity) {
  const PassLog& longest = *std::ranges::max_element(pass.ranks, {}, &PassLog::used);
  const Count most_fetched =
      std::ranges::max_element(pass.ranks, {}, &PassLog::delivered)->delivered;
  std::optional<Finding> finding;
  for (const PassLog& log : pass.ranks) {
    const bool ran_out = log.delivered < most_fetched;
    const bool is_behind = log.used < longest.used || (ran_out && severity == Severity::error);
    if (!log.is_over() || log.is_drained || !is_behind) continue;
    if (!finding) {
      finding.emplace(FindingId::unequal_steps, severity,
                      ran_out ? Cause::observed : Cause::skipped_batch);
      finding->with(Fact::steps, (ran_out ? log.delivered : log.used) + log.left_out)
          .with(Fact::epoch, pass.epoch);
      finding->with(Fact::most_batches,
                    std::max(most_fetched, longest.loader.length.value_or(0)) + longest.left_out);
      finding->detail = name_of(pass.mode);
    }
    finding->ranks.add(log.rank);
    add_site(finding->sites, log.rank, log.place, "a pass over the loader");
  }
  return finding;
}

/// The finding for ranks that began their next pass while others trained on in this one.
std::optional<Finding> epoch_drift(const ScriptPass& pass, const ScriptPass& next) {
  const PassLog& longest = *std::ranges::max_element(pass.ranks, {}, &PassLog::used);
  Finding finding(FindingId::epoch_drift, Severity::error, Cause::observed);
  for (const PassLog& log : next.ranks) {
    const auto before = std::ranges::find(pass.ranks, log.rank, &PassLog::rank);
    if (before == pass.ranks.end() || before->used == longest.used || !before->epoch_end.empty() ||
        log.used == 0 || log.first_step == 0 || log.first_step > longest.last_step)
      continue;
    if (finding.ranks.empty()) finding.with(Fact::optimizer_step, log.first_step + 1);
    finding.ranks.add(log.rank);
    add_site(finding.sites, log.rank, log.place, "the next pass over the loader");
  }
  if (finding.ranks.empty()) return std::nullopt;
  return finding.with(Fact::epoch, pass.epoch).with(Fact::peer, longest.rank);
}

/// Whether the rank with the most batches went on to no other pass.
bool is_last_of_longest(const std::vector<ScriptPass>& passes,
                        std::vector<ScriptPass>::const_iterator pass) {
  const Count rank = std::ranges::max_element(pass->ranks, {}, &PassLog::delivered)->rank;
  return std::none_of(std::next(pass), passes.end(), [&](const ScriptPass& later) {
    return std::ranges::count(later.ranks, rank, &PassLog::rank) > 0;
  });
}

/// Without a loader, the finding for ranks that left their loop while others train on in it.
std::optional<Finding> unequal_forwards(const AttemptRecord& record) {
  Count most = 0;
  std::map<Count, Count> have_left;
  for (Count rank = 0; rank < record.world_size(); ++rank) {
    const Operation* operation = stuck_in(record, rank);
    if (operation == nullptr) {
      if (record.ranks[rank].phase == RankRecord::Phase::finished)
        have_left[rank] = record.ranks[rank].forwards;
    } else if (operation->has_left_loop) {
      have_left[rank] = operation->forwards;
    } else {
      most = std::max(most, operation->forwards);
    }
  }
  Finding finding(FindingId::unequal_steps, Severity::error, Cause::forward_passes);
  for (const auto& [rank, forwards] : have_left) {
    if (forwards >= most || forwards == 0) continue;
    finding.with(Fact::steps, forwards).with(Fact::most_batches, most).ranks.add(rank);
    add_site(finding.sites, rank, record.ranks[rank].step_place, "its last optimizer step");
  }
  return finding.ranks.empty() ? std::nullopt : std::optional(finding);
}

}  // namespace

void name_real_batch(const ScriptPass& pass, Finding& finding) {
  if (finding.has(Fact::step))
    finding.with(Fact::step, pass.ranks.front().real_batch(finding[Fact::step]));
}

Outcome judge_batch_counts(const std::vector<ScriptPass>& passes, const AttemptRecord& record,
                           Outcome outcome, Judgement& judgement) {
  const bool joins = record.facts.has("join");
  // The Trainer sends each rank round its own data until max_steps, so its epochs mean nothing.
  const bool tolerates_drift = record.facts.of("trainer") == "hf-trainer";
  const bool is_stuck = outcome == Outcome::stuck;
  if (is_stuck && std::ranges::count(passes, Mode::train, &ScriptPass::mode) == 0) {
    if (auto finding = unequal_forwards(record)) judgement.absorb({{std::move(*finding)}});
  }
  for (auto pass = passes.begin(); pass != passes.end(); ++pass) {
    const bool trains = pass->mode == Mode::train;
    const auto next = std::find_if(std::next(pass), passes.end(), [&](const ScriptPass& later) {
      return later.mode == pass->mode && later.epoch == pass->epoch + 1 &&
             later.loader().id.first == pass->loader().id.first;
    });
    std::optional<Finding> drift;
    if (trains && next != passes.end() && !joins &&
        record.facts.links.contains(Linked::By::gradients))
      drift = epoch_drift(*pass, *next);
    if (drift && tolerates_drift) drift->severity = Severity::warning;
    if (drift && !tolerates_drift && outcome == Outcome::completed) outcome = Outcome::drifted;

    const bool is_the_cause =
        (drift && !tolerates_drift) || (is_stuck && is_last_of_longest(passes, pass));
    auto unequal = unequal_steps(*pass, is_the_cause ? Severity::error : Severity::warning);
    if (unequal && (is_the_cause || (trains && outcome == Outcome::completed)))
      judgement.absorb({{std::move(*unequal)}});
    if (drift) judgement.absorb({{std::move(*drift)}});
  }
  return outcome;
}

}  // namespace lockstep::referee
