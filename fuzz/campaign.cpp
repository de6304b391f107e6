#include "fuzz/campaign.hpp"

#include <chrono>
#include <iterator>
#include <numeric>
#include <set>

#include "fuzz/case_blocks.hpp"
#include "fuzz/corpus.hpp"
#include "fuzz/edges.hpp"
#include "fuzz/goal.hpp"
#include "fuzz/oracles/finder.hpp"
#include "fuzz/recorded_choices.hpp"
#include "fuzz/shrinker.hpp"
#include "sim/base/error.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/model/scenario/keys.hpp"
#include "sim/model/scenario/reading.hpp"

namespace lockstep::fuzz {
namespace {

using Clock = std::chrono::steady_clock;

class Campaign {
 public:
  Campaign(const FuzzGoal& goal, const CampaignOptions& options)
      : goal_(goal),
        options_(options),
        space_(space_of(goal)),
        oracle_(oracle_of(goal, options.stop)),
        cases_(options.cases.value_or(options.seconds ? kMaxCount : kDefaultCases)),
        edge_counts_(all_edges().size()),
        state_(options.state != nullptr ? *options.state : own_state_) {}

  CampaignResult run() {
    try {
      if (options_.replay) {
        replay();
      } else {
        state_.has_begun ? restore() : begin();
        if (!ended_) draw_cases();
      }
    } catch (const Interrupted&) {  // The failures found so far are still reported.
    }
    result_.interrupted = is_stopped();
    update_state();
    if (result_.ended_by_subject && cases_ != kMaxCount)
      result_.untried = std::max<Count>(cases_ - result_.cases, 0);
    if (result_.cases > 0 && result_.invalid == result_.cases && !result_.interrupted)
      bad_input("no case is valid: {}", first_refusal_);
    for (std::size_t edge = 0; edge < edge_counts_.size() && !options_.replay; ++edge) {
      if (applies(all_edges()[edge], space_) && (space_.bounds.empty() || edge_counts_[edge] > 0))
        result_.edges.push_back({all_edges()[edge].name, edge_counts_[edge]});
    }
    return std::move(result_);
  }

 private:
  bool is_stopped() const { return options_.stop != nullptr && *options_.stop; }
  double seconds_spent() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }
  bool should_stop() const {
    return is_stopped() || (options_.seconds && seconds_spent() >= *options_.seconds);
  }

  /// Returns whether the scenario has a failure that was not seen before.
  bool judge_as_it_is(const Scenario& scenario) {
    const Violations violations = judge(goal_, *oracle_, scenario);
    const std::size_t known = result_.failures.size();
    ++result_.cases;
    for (const Violation& violation : violations) {
      if (is_new(violation)) add_failure(violation, scenario);
    }
    return result_.failures.size() > known;
  }

  void begin() {
    state_ = {};
    try_corpus();
    state_.corpus_cases = result_.cases;
    state_.has_begun = true;
  }

  void restore() {
    result_.invalid = state_.invalid;
    result_.drawn = state_.sizes;
    first_refusal_ = state_.first_refusal;
    for (std::size_t edge = 0; edge < edge_counts_.size(); ++edge)
      edge_counts_[edge] = state_.edges[std::string(all_edges()[edge].name)];

    for (const auto& [cases, scenario] : state_.corpus_failures) {
      result_.cases = cases - 1;
      judge_as_it_is(scenario_from_json(scenario));
    }
    for (const Count index : state_.failing_cases) {
      result_.cases = state_.corpus_cases + index + 1;
      SeededChoices choices(goal_.fixed.seed, index);
      for (const Violation& violation : judge(goal_, *oracle_, generate(space_, choices))) {
        if (is_new(violation)) shrink_and_add(violation, index);
      }
    }
    result_.cases = state_.corpus_cases + state_.drawn_cases;
  }

  void update_state() {
    state_.invalid = result_.invalid;
    state_.sizes = result_.drawn;
    state_.first_refusal = first_refusal_;
    for (std::size_t edge = 0; edge < edge_counts_.size(); ++edge)
      state_.edges[std::string(all_edges()[edge].name)] = edge_counts_[edge];
  }

  void replay() {
    Scenario scenario = goal_.fixed;
    if (space_.jobs) override_keys(scenario, space_.fixed);
    judge_as_it_is(scenario);
  }

  void try_corpus() {
    if (options_.corpus.empty()) return;
    for (Scenario& scenario : read_corpus(options_.corpus)) {
      if (ended_ || !(is_ring(scenario) ? space_.rings : space_.jobs)) continue;
      if (!is_ring(scenario) || !space_.jobs) override_keys(scenario, space_.fixed);
      if (!space_.is_within_bounds(scenario)) continue;
      try {
        if (judge_as_it_is(scenario))
          state_.corpus_failures.emplace_back(result_.cases, to_json(to_value(scenario)));
      } catch (const InputError&) {  // A campaign with other fixed keys saved this case.
      }
    }
  }

  void draw_cases() {
    const CaseBlocks blocks{goal_, cases_, state_.drawn_cases};
    if (blocks.first >= cases_) return;
    const auto should_end = [this] { return ended_ || should_stop(); };
    options_.executor->run({.blocks = ceil_div(cases_ - blocks.first, kCasesInBlock),
                            .make_worker = [&] { return blocks.worker(should_end, options_.stop); },
                            .merge =
                                [this](Count /*block*/, const std::any& done) {
                                  return merge(std::any_cast<const std::vector<CaseResult>&>(done));
                                },
                            .task = goal_.make_planner ? std::any() : blocks},
                           options_.threads);
  }

  bool merge(const std::vector<CaseResult>& results) {
    Count& index = state_.drawn_cases;
    const Count first = index;
    for (const CaseResult& result : results) {
      if (ended_) break;
      ++result_.cases;
      for (std::size_t edge = 0; edge < edge_counts_.size(); ++edge)
        edge_counts_[edge] += static_cast<Count>(result.edges >> edge & 1);
      if (!result.refusal.empty() && result_.invalid++ == 0) first_refusal_ = result.refusal;
      const std::size_t known = result_.failures.size();
      for (const Violation& violation : result.violations) {
        if (is_new(violation)) shrink_and_add(violation, index);
      }
      if (result_.failures.size() > known) state_.failing_cases.push_back(index);
      if (space_.is_for_subject && result.refusal.empty()) note_sizes(index);
      ++index;
    }
    if (options_.save_work) {
      update_state();
      options_.save_work();
    }
    report_progress();
    constexpr Count kCasesToGiveUp = 2000;
    if (result_.invalid == result_.cases && result_.cases >= kCasesToGiveUp) return false;
    // After a stop, up to 64 finished blocks are still merged. A partial block ends the campaign.
    const bool is_whole = index == first + kCasesInBlock;
    return !ended_ && (!should_stop() || (is_whole && late_blocks_++ < 64));
  }

  void note_sizes(Count index) {
    RecordedChoices choices(goal_.fixed.seed, index);
    const Scenario drawn = generate(space_, choices);
    const auto note = [&](const char* name, Count size) {
      auto& [least, most] = result_.drawn.try_emplace(name, size, size).first->second;
      least = std::min(least, size);
      most = std::max(most, size);
    };
    note("world_size", drawn.world_size);
    if (is_ring(drawn)) return note("elements", drawn.elements->of(0));
    note("num_workers", std::max<Count>(drawn.num_workers, 1));
    note("batch_size", drawn.batch_size);
    note("sources", std::ssize(drawn.rows));
    note("rows", std::accumulate(drawn.rows.begin(), drawn.rows.end(), Count{0}, saturating_add));
  }

  void report_progress() const {
    if (!options_.progress) return;
    const double by_time = options_.seconds
                               ? static_cast<double>(result_.cases) * *options_.seconds /
                                     std::max(seconds_spent(), 1e-3)
                               : 1e18;
    options_.progress(result_.cases, std::min(cases_, static_cast<Count>(std::min(by_time, 1e18))));
  }

  bool is_new(const Violation& violation) {
    if (violation.is_fatal || options_.stop_at_first) ended_ = true;
    result_.ended_by_subject |= violation.is_fatal && space_.is_for_subject && !options_.replay;
    return seen_.insert(violation.id).second;
  }

  void shrink_and_add(Violation violation, Count index) {
    RecordedChoices choices(goal_.fixed.seed, index);
    generate(space_, choices);
    // Shrinking stops once the subject has hung, because each hang costs a full timeout.
    bool has_hung = violation.is_slow;
    const auto still_fails = [&](const Scenario& candidate) {
      if (has_hung || is_stopped() || !space_.is_within_bounds(candidate)) return false;
      try {
        for (const Violation& found : judge(goal_, *oracle_, candidate)) {
          has_hung |= found.is_slow;
          if (found.id != violation.id) continue;
          violation = found;
          return true;
        }
      } catch (const InputError&) {  // An invalid candidate does not count as a failure.
      } catch (const Interrupted&) {
      }
      return false;
    };
    // A subject error gets fewer tries, because each one restarts the subject, which is slow.
    const Count tries = violation.id == "subject-error" ? 150 : 3000;
    const Scenario smallest = shrink(space_, choices.record(), still_fails, tries);
    add_failure(violation, smallest);
  }

  void add_failure(const Violation& violation, const Scenario& scenario) {
    Failure& failure = result_.failures.emplace_back(describe_failure(goal_, violation, scenario));
    failure.found_after = result_.cases;
    if (options_.corpus.empty()) return;
    failure.saved_as = save_to_corpus(options_.corpus, failure, goal_);
  }

  const FuzzGoal& goal_;
  const CampaignOptions& options_;
  Space space_;
  std::unique_ptr<Oracle> oracle_;
  Count cases_;
  Clock::time_point start_ = Clock::now();

  CampaignResult result_;
  std::vector<Count> edge_counts_;
  CampaignState own_state_;
  CampaignState& state_;
  std::set<std::string> seen_;
  std::string first_refusal_;
  std::atomic<bool> ended_ = false;

  Count late_blocks_ = 0;
};

}  // namespace

CampaignResult run_campaign(const FuzzGoal& goal, const CampaignOptions& options) {
  return Campaign(goal, options).run();
}

Count MutantsResult::survivors() const {
  return std::ranges::count_if(campaigns,
                               [](const auto& run) { return run.second.failures.empty(); });
}

MutantsResult fuzz_mutants(const FuzzGoal& goal, CampaignOptions options) {
  if (!(goal.fixed.given - KeySet{Key::seed}).empty())
    bad_input("--mutants takes no scenario keys but --seed");
  options.stop_at_first = true;
  const Progress progress = std::exchange(options.progress, {});
  MutantsResult result;
  for (const Mutant& mutant : all_mutants()) {
    FuzzGoal one = goal;
    one.mutant = mutant.name;
    CampaignResult campaign = run_campaign(one, options);
    result.interrupted = campaign.interrupted;
    if (result.interrupted) break;
    result.campaigns.emplace_back(&mutant, std::move(campaign));
    if (progress) progress(std::ssize(result.campaigns), std::ssize(all_mutants()));
  }
  return result;
}

}  // namespace lockstep::fuzz
