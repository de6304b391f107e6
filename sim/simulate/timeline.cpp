#include "sim/simulate/timeline.hpp"

#include <iterator>
#include <set>

#include "sim/check/judged_job.hpp"

namespace lockstep::simulate {
namespace {

std::set<Count> ranks_to_show(const SimulationResult& result, Count ranks) {
  std::set<Count> shown;
  const auto add = [&](Count rank) {
    if (std::ssize(shown) < Timeline::kMostLanes) shown.insert(rank);
  };
  const auto add_first = [&](const RankSet& those) {
    if (!those.empty()) add(those.front());
  };
  for (const Finding& finding : result.judgement.findings) add_first(finding.ranks);
  add_first(result.exited);
  for (const Wait& wait : result.waits) {
    add_first(wait.ranks);
    add_first(wait.missing);
  }
  add(ranks - 1);
  const Count spread = std::min(ranks, Timeline::kMostLanes);
  for (Count lane = 0; lane < spread; ++lane) add(scaled(lane, ranks, spread));
  return shown;
}

class Recorder {
 public:
  Recorder(const SimulationResult& result, Count ranks)
      : end_(result.time), lane_of_(ranks, kNoLane) {
    timeline_.ranks = ranks;
    for (const Count rank : ranks_to_show(result, ranks)) {
      lane_of_[rank] = std::ssize(timeline_.lanes);
      timeline_.lanes.push_back({.rank = rank});
      spent_.emplace_back(Timeline::kMostBins);
    }
  }

  void add(Span span) {
    const Count index = lane_of_[span.rank];
    if (index == kNoLane || (span.worker >= 0 && span.activity != Activity::crash)) return;
    Timeline::Lane& lane = timeline_.lanes[index];
    span.end = std::min(span.end, end_);  // Work is traced as it begins, and may never finish.
    reach(span.stuck ? span.start : span.end);
    if (span.stuck || span.activity == Activity::crash) {
      lane.fate = span;
    } else if (span.activity == Activity::killed) {
      if (span.rank == 0 && timeline_.kills.size() < Timeline::kMostKills)
        timeline_.kills.push_back(span.start);
    } else {
      tally(spent_[index], span);
      lane.last_spans.push_back(span);
      if (lane.last_spans.size() <= Timeline::kMostSpans) return;
      lane.last_spans.pop_front();
      lane.has_earlier_spans = true;
    }
  }

  Timeline finish() {
    const Count bins = ceil_div(timeline_.last_progress, timeline_.bin_ticks);
    for (std::size_t lane = 0; lane < spent_.size(); ++lane) {
      for (const Spent& ticks : std::span(spent_[lane]).first(bins)) {
        timeline_.lanes[lane].bins.push_back(
            static_cast<Occupation>(std::ranges::max_element(ticks) - ticks.begin()));
      }
    }
    return std::move(timeline_);
  }

 private:
  using Spent = std::array<Tick, 4>;  ///< Ticks, indexed by Occupation.
  static constexpr Count kNoLane = -1;

  /// Doubles the bins' width until they hold `time`.
  void reach(Tick time) {
    timeline_.last_progress = std::max(timeline_.last_progress, time);
    for (; ceil_div(time, timeline_.bin_ticks) > Timeline::kMostBins; timeline_.bin_ticks *= 2) {
      for (std::vector<Spent>& bins : spent_) {
        for (std::size_t bin = 1; bin < bins.size(); ++bin) {
          for (std::size_t kind = 0; kind < bins[bin].size(); ++kind)
            bins[bin / 2][kind] += std::exchange(bins[bin][kind], 0);
        }
      }
    }
  }

  void tally(std::vector<Spent>& bins, const Span& span) const {
    const auto kind = static_cast<std::size_t>(occupation_of(span.activity));
    for (Tick from = span.start; from < span.end;) {
      const Count bin = from / timeline_.bin_ticks;
      const Tick to = std::min(span.end, (bin + 1) * timeline_.bin_ticks);
      bins[bin][kind] += to - from;
      from = to;
    }
  }

  Tick end_;
  Timeline timeline_;
  std::vector<Count> lane_of_;
  std::vector<std::vector<Spent>> spent_;
};

}  // namespace

Occupation occupation_of(Activity activity) {
  if (activity < Activity::batch) return Occupation::in_collective;
  return activity == Activity::compute || activity == Activity::spin ? Occupation::computing
                                                                     : Occupation::waiting_for_data;
}

std::optional<Timeline> replay_timeline(const Job& job, const SimulationResult& result) {
  if (result.outcome == Outcome::unknown) return std::nullopt;
  Count ranks = job.shape().world_size;
  for (const Restart& restart : job.scenario().restarts)
    ranks = std::max(ranks, restart.world_size.value_or(0));
  Job seeded = check::judged_job(job, result.judgement);
  seeded.edit([&](Scenario& scenario) { scenario.seed = result.seed; });

  Recorder recorder(result, ranks);
  const Count budget = saturating_add(kDefaultBudget, saturating_mul(result.events, 2));
  const SimulationResult again = simulate_job(
      seeded, {.policy = {.budget = budget}, .seeds = 1, .tracer = [&](const Span& span) {
                 recorder.add(span);
               }});
  if (again.outcome != result.outcome || again.hash != result.hash) return std::nullopt;
  return recorder.finish();
}

}  // namespace lockstep::simulate
