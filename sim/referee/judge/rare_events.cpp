#include "sim/referee/judge/rare_events.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "sim/referee/judge/collectives.hpp"
#include "sim/referee/judge/crossings.hpp"
#include "sim/referee/judge/sites.hpp"

namespace lockstep::referee {
namespace {

constexpr std::size_t kMostClockTrials = 3;
constexpr Count kMostBatchesScanned = 32;
/// The optimizer steps after an event in which its effects must have shown.
constexpr Count kStepsToSettle = 3;
/// A job of no more optimizer steps is played to its end, where an event may still have an effect.
constexpr Count kStepsOfAShortJob = 32;

/// Each batch of one rank that reached a model, by its number in the job.
std::map<Count, Strike> batches_of(const Played& quiet, Count rank, Count up_to,
                                   std::set<Count>& open_files) {
  std::map<Count, Strike> batches;
  bool has_trained = false;
  for (const ScriptPass& outline : quiet.passes) {
    if (has_trained && batches.size() > 2 && batches.rbegin()->first >= up_to) break;
    const auto own = std::ranges::find(outline.ranks, rank, &PassLog::rank);
    if (own == outline.ranks.end() || !outline.fits()) continue;
    has_trained |= outline.mode == Mode::train;
    const ScriptPass pass = ScriptPass{outline.mode, outline.epoch, {*own}}.with_rows();
    std::map<Count, Count> fetches;
    for (const LoggedBatch& batch : pass.ranks[0].batches) {
      if (batch.left_out > 0) continue;
      const Count fetch = fetches[batch.worker]++;
      if (batch.number_in_job == 0) continue;
      batches.try_emplace(batch.number_in_job, Strike{{},
                                                      pass.mode == Mode::train,
                                                      pass.loader().id.first,
                                                      batch.worker,
                                                      fetch,
                                                      pass.loader().workers > 0});
      if (batch.opens_file) open_files.insert(batch.number_in_job);
    }
  }
  return batches;
}

class Placer {
 public:
  Placer(const Played& quiet, const Injection& wanted)
      : wanted_(wanted), rank_(wanted.rank.value_or(quiet.record.world_size() - 1)) {
    if (rank_ >= quiet.record.world_size()) return;
    own_ = &quiet.record.ranks[rank_];
    batches_ = batches_of(quiet, rank_, wanted.batch, open_files_);
    const auto training =
        std::ranges::find_if(batches_, [](auto& each) { return each.second.trains; });
    if (training != batches_.end()) first_ = training->first;
    // DDP's first batch is unlike the others, so the second comes nearer to a long run's.
    second_ =
        first_ + (own_->steps() > 0 && own_->step_records.back().counts.batches > first_ ? 1 : 0);
  }

  std::vector<Trial> trials() const {
    if (wanted_.event == RareEvent::signal && own_ != nullptr && wanted_.signal.empty())
      return for_signals();
    if (wanted_.rank) return {{at(wanted_.batch, wanted_.signal)}};
    if (own_->steps() == 0) return {};
    if (wanted_.event == RareEvent::clock) return for_clocks();
    if (wanted_.event != RareEvent::unreadable_file) return {trial(second_, first_)};
    const auto earliest = open_files_.lower_bound(first_);
    if (earliest == open_files_.end()) return {};
    const auto later = open_files_.lower_bound(second_);
    return {trial(later != open_files_.end() && batches_.at(*later).trains ? *later : *earliest,
                  *earliest)};
  }

  Strike at(Count batch, const std::string& signal) const {
    Strike strike = batches_.contains(batch) ? batches_.at(batch) : Strike();
    strike.injection = {wanted_.event, rank_, batch, signal};
    return strike;
  }

 private:
  Trial trial(Count batch, Count earliest, const std::string& signal = "") const {
    return {at(batch, signal),
            earliest < batch ? std::vector{at(earliest, signal)} : std::vector<Strike>()};
  }

  std::vector<Trial> for_signals() const {
    std::vector<Trial> all;
    for (const CouldStrike& chance : own_->could_strike) {
      if (chance.event != "signal" || chance.is_librarys || (own_->steps() == 0 && !wanted_.rank))
        continue;
      all.push_back(wanted_.rank ? Trial{at(wanted_.batch, chance.detail)}
                                 : trial(second_, first_, chance.detail));
    }
    if (all.empty() && wanted_.rank) all.push_back({at(wanted_.batch, "SIGTERM")});
    return all;
  }

  /// The days must pass just before a batch at which the job reads a clock.
  std::vector<Trial> for_clocks() const {
    std::map<std::string, std::set<Count>> readings;
    for (const CouldStrike& chance : own_->could_strike) {
      if (chance.event == "clock") readings[chance.detail].insert(std::max(chance.batch, first_));
    }
    std::map<Count, Count> earliest;
    for (const auto& [line, batches] : readings) {
      const auto usual = batches.lower_bound(second_);
      earliest.emplace(usual != batches.end() ? *usual : *batches.begin(), *batches.begin());
    }
    std::vector<Trial> all;
    for (const auto& [batch, first] : earliest) {
      if (all.size() < kMostClockTrials) all.push_back(trial(batch, first));
    }
    return all;
  }

  Injection wanted_;
  Count rank_;
  const RankRecord* own_ = nullptr;
  std::set<Count> open_files_;
  std::map<Count, Strike> batches_;
  Count first_ = 1;
  Count second_ = 1;
};

bool has_finite_weights(const RankRecord& rank) {
  return std::ranges::all_of(rank.weights, [](const WeightSet& set) {
    return set.samples.empty() || set.samples.back().is_finite;
  });
}

/// The first line that the struck rank ran after the event, and no other rank did.
std::optional<Place> other_branch(const AttemptRecord& record, Count struck) {
  std::set<Place> usual;
  for (Count rank = 0; rank < record.world_size(); ++rank) {
    for (const LineRun& line : record.ranks[rank].lines) {
      if (rank != struck || !line.is_after_event) usual.insert(line.place);
    }
  }
  for (const LineRun& line : record.ranks[struck].lines) {
    if (!usual.contains(line.place)) return line.place;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Trial> trials_for(const std::vector<Injection>& wanted, const Played& quiet) {
  std::vector<Trial> all;
  for (const Injection& injection : wanted)
    std::ranges::move(Placer(quiet, injection).trials(), std::back_inserter(all));
  return all;
}

std::vector<Trial> drawn_trials(const std::vector<Injection>& wanted, const Played& quiet,
                                Count count, std::uint64_t seed) {
  const std::vector<Trial> possible = count > 0 ? trials_for(wanted, quiet) : std::vector<Trial>();
  std::mt19937_64 random(seed);
  const auto below = [&](Count end) {
    return static_cast<Count>(random() % std::max<Count>(end, 1));
  };
  std::vector<Trial> all;
  while (!possible.empty() && std::ssize(all) < count) {
    Injection drawn = possible[below(std::ssize(possible))].strike.injection;
    const Count rank = below(quiet.record.world_size());
    const std::vector<StepRecord>& steps = quiet.record.ranks[rank].step_records;
    Count batches = 0;
    for (const ScriptPass& pass : quiet.passes)
      batches += pass.steps(quiet.record.world_size())[rank];
    drawn.batch = 1 + below(std::max(batches, steps.empty() ? 0 : steps.back().counts.batches));
    const Placer own(quiet, {drawn.event, rank, drawn.batch});
    const Placer first(quiet, {drawn.event, 0, drawn.batch});
    Trial& trial = all.emplace_back(own.at(drawn.batch, drawn.signal));
    for (Count batch = 1; batch <= std::min(drawn.batch, kMostBatchesScanned); ++batch) {
      if (rank > 0) trial.simpler.push_back(first.at(batch, drawn.signal));
      if (batch < drawn.batch) trial.simpler.push_back(own.at(batch, drawn.signal));
    }
  }
  return all;
}

bool is_back_in_step(const AttemptRecord& record, const AttemptRecord& quiet,
                     const Strike& strike) {
  const RankRecord& struck = record.ranks[strike.injection.rank.value_or(0)];
  const Count steps = std::ranges::min_element(record.ranks, {}, &RankRecord::steps)->steps();
  // Once all weights are NaN, the struck rank is like any other.
  const bool is_spent = std::ranges::none_of(record.ranks, has_finite_weights);
  const Count settling = is_spent ? 1 : kStepsToSettle;
  if (!is_spent && quiet.most_steps() <= kStepsOfAShortJob && !quiet.was_stopped()) return false;
  if (!struck.struck || steps <= settling ||
      struck.step_records[steps - 1 - settling].counts.batches < strike.injection.batch)
    return false;
  for (Count rank = 0; rank < record.world_size(); ++rank) {
    const std::vector<StepRecord>& usual = quiet.ranks[rank].step_records;
    if (steps > std::ssize(usual) ||
        record.ranks[rank].step_records[steps - 1].counts != usual[steps - 1].counts)
      return false;
  }
  return true;
}

std::optional<Finding> judge_strike(const AttemptRecord& record, const Strike& strike,
                                    const std::optional<Readers>& readers) {
  if (record.first_own_failure() != nullptr) return std::nullopt;
  Conclusions seen;
  judge_ending(record, seen);
  judge_crossings(record, seen);
  if (readers && std::ranges::all_of(record.ranks, has_finite_weights))
    judge_weights(record, *readers, seen);
  const auto fault =
      std::ranges::find(seen.judgement.findings, Severity::error, &Finding::severity);
  if (fault == seen.judgement.findings.end() || fault->id == FindingId::rank_error)
    return std::nullopt;

  const Count rank = strike.injection.rank.value_or(0);
  std::vector<Site> sites;
  add_site(sites, rank, record.ranks[rank].struck.value_or(Place()), "the event",
           Site::Role::event);
  if (const auto branch = other_branch(record, rank))
    add_site(sites, rank, *branch, "a branch that no other rank took", Site::Role::leads_there);
  fault->sites.insert(fault->sites.begin(), sites.begin(), sites.end());
  fault->injected = strike.injection.words();
  return std::move(*fault);
}

}  // namespace lockstep::referee
