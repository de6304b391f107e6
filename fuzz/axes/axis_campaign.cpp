#include "fuzz/axes/axis_campaign.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>
#include <set>

#include "fuzz/axes/draw_place.hpp"

namespace lockstep::fuzz {
namespace {

using explore::Place;
using Clock = std::chrono::steady_clock;

constexpr Count kCasesInRound = 8;
/// A remainder can hide a small failure behind sizes that pass, so shrinking scans this many.
constexpr Count kLowestScanned = 40;

class AxisCampaign {
 public:
  AxisCampaign(const AxisGoal& goal, const CampaignOptions& options, PointOutcomes& outcomes)
      : goal_(goal),
        options_(options),
        most_cases_(
            std::min(goal.grid.points(),
                     options.cases.value_or(options.seconds ? kMaxCount : goal.usual_cases))),
        outcomes_(outcomes) {}

  AxisResult run() {
    std::vector<Place> round;
    for (const Place& place : goal_.first) {
      if (drawn_.insert(place).second) round.push_back(place);
    }
    try_cases(round);
    while (result_.cases < most_cases_ && !is_over(1)) {
      round.clear();
      while (std::ssize(round) < std::min(kCasesInRound, most_cases_ - result_.cases))
        round.push_back(draw());
      try_cases(round);
    }
    result_.interrupted = is_stopped();
    result_.is_exhaustive = result_.cases == goal_.grid.points();
    return std::move(result_);
  }

 private:
  bool is_stopped() const { return options_.stop != nullptr && *options_.stop; }
  bool is_over(double share_of_time) const {
    const std::chrono::duration<double> spent = Clock::now() - start_;
    return is_stopped() || (options_.seconds && spent.count() >= share_of_time * *options_.seconds);
  }

  /// No point is drawn twice, so a small grid is covered whole.
  Place draw() {
    Place place = draw_place(goal_.grid, choices_);
    for (int tries = 0; tries < 8 && drawn_.contains(place); ++tries)
      place = draw_place(goal_.grid, choices_);
    while (!drawn_.insert(place).second) goal_.grid.advance(place);
    return place;
  }

  PointOutcome judge(const Place& place) {
    JudgePoint own;
    {
      const std::scoped_lock held(mutex_);
      if (const auto known = outcomes_.find(place); known != outcomes_.end()) return known->second;
      if (!idle_judges_.empty()) {
        own = std::move(idle_judges_.back());
        idle_judges_.pop_back();
      }
    }
    if (!own) own = goal_.make_judge();
    PointOutcome outcome = own(place);
    const std::scoped_lock held(mutex_);
    idle_judges_.push_back(std::move(own));
    if (!is_stopped()) outcomes_[place] = outcome;  // An interrupted run shows nothing.
    if (options_.save_work) options_.save_work();
    return outcome;
  }

  /// Judges the points in parallel, and visits them in order for as long as `visit` returns true.
  void judge_each(const std::vector<Place>& places,
                  const std::function<bool(const Place&, const PointOutcome&)>& visit) {
    if (places.empty()) return;
    std::atomic<bool> is_done = false;
    const auto worker = [&](Count index) -> std::any {
      return is_done ? PointOutcome() : judge(places[index]);
    };
    local_executor().run({.blocks = std::ssize(places),
                          .make_worker = [&] { return worker; },
                          .merge =
                              [&](Count index, const std::any& outcome) {
                                is_done = is_stopped() ||
                                          !visit(places[index],
                                                 std::any_cast<const PointOutcome&>(outcome));
                                return !is_done;
                              }},
                         options_.threads);
  }

  void note_faults(const Place& place, const PointOutcome& outcome) {
    for (const PointFault& fault : outcome.faults) {
      if (seen_.emplace(fault.id, fault.site).second)
        result_.failures.push_back({fault, place, result_.cases});
    }
  }

  void try_cases(const std::vector<Place>& places) {
    std::size_t shrunk = result_.failures.size();
    judge_each(places, [&](const Place& place, const PointOutcome& outcome) {
      ++result_.cases;
      note_faults(place, outcome);
      if (outcome.faults.empty() && !outcome.unjudged.empty() && result_.unjudged++ == 0) {
        result_.first_unjudged = place;
        result_.why_unjudged = outcome.unjudged;
      }
      if (options_.progress) options_.progress(result_.cases, options_.seconds ? 0 : most_cases_);
      return !is_over(1);
    });
    // Shrinking may come upon further failures, which are then shrunk in turn.
    for (; shrunk < result_.failures.size(); ++shrunk) shrink(shrunk);
  }

  /// Moves the failure to the first of these points that has it. Returns whether one does.
  bool move_to_first(std::size_t index, std::vector<Place> candidates) {
    candidates.resize(std::min(std::ssize(candidates), is_over(1.5) ? 0 : tries_left_));
    bool has_moved = false;
    judge_each(candidates, [&](const Place& place, const PointOutcome& outcome) {
      --tries_left_;
      note_faults(place, outcome);
      AxisFailure& failure = result_.failures[index];
      for (const PointFault& fault : outcome.faults) {
        if (fault.id != failure.fault.id || fault.site != failure.fault.site) continue;
        failure.fault = fault;
        failure.place = place;
        has_moved = true;
      }
      if (options_.progress) options_.progress(result_.cases, 0);
      return !has_moved && !is_over(1.5);
    });
    return has_moved;
  }

  /// The points below `end` along one axis: the lowest few in order, and then ever nearer to `end`.
  static std::vector<Place> along(Place place, std::size_t axis, Count end) {
    std::set<Count> indices;
    for (Count index = 0; index < std::min(end, kLowestScanned); ++index) indices.insert(index);
    for (Count gap = end / 2; gap > 0; gap /= 2) indices.insert(end - gap);
    for (Count gap = 1; gap < std::min(end, kLowestScanned); ++gap) indices.insert(end - gap);
    std::vector<Place> places;
    for (const Count index : indices) {
      place[axis] = index;
      places.push_back(place);
    }
    return places;
  }

  void shrink(std::size_t index) {
    tries_left_ = goal_.shrink_tries;
    const std::size_t longest = longest_axis(goal_.grid);
    const auto place = [&] { return result_.failures[index].place; };
    // Most failures also happen with all else at its lowest, on some small size of the data.
    const Count short_scan = std::min(goal_.grid.axes()[longest].size(), kLowestScanned / 2);
    Place lowest(place().size());
    lowest[longest] = place()[longest];
    if (lowest != place()) move_to_first(index, along(lowest, longest, short_scan));
    for (bool has_moved = true; has_moved;) {
      has_moved = false;
      for (std::size_t axis = 0; axis < place().size(); ++axis)
        has_moved |= move_to_first(index, along(place(), axis, place()[axis]));
      // A lower value on one axis may fail only at another size.
      for (std::size_t axis = 0; axis < place().size() && !has_moved; ++axis) {
        if (axis == longest) continue;
        for (const Place& lower : along(place(), axis, place()[axis])) {
          if (!has_moved)
            has_moved =
                move_to_first(index, along(lower, longest, std::max(place()[longest], short_scan)));
        }
      }
    }
  }

  const AxisGoal& goal_;
  const CampaignOptions& options_;
  Count most_cases_;
  Clock::time_point start_ = Clock::now();
  SeededChoices choices_{static_cast<std::uint64_t>(goal_.seed)};
  AxisResult result_;
  std::set<Place> drawn_;
  std::set<std::pair<std::string, std::string>> seen_;
  Count tries_left_ = 0;

  std::mutex mutex_;  ///< Guards the two below.
  PointOutcomes& outcomes_;
  std::vector<JudgePoint> idle_judges_;
};

}  // namespace

AxisResult run_axis_campaign(const AxisGoal& goal, const CampaignOptions& options,
                             PointOutcomes& outcomes) {
  return AxisCampaign(goal, options, outcomes).run();
}

}  // namespace lockstep::fuzz
