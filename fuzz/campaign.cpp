#include "fuzz/campaign.hpp"

#include <chrono>
#include <iterator>
#include <set>

#include "fuzz/corpus.hpp"
#include "fuzz/edges.hpp"
#include "fuzz/hunt.hpp"
#include "fuzz/oracles/finder.hpp"
#include "fuzz/recorded_choices.hpp"
#include "fuzz/shrinker.hpp"
#include "sim/parallel/wire.hpp"
#include "sim/scenario/keys.hpp"

namespace lockstep {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Count kCasesInBlock = 32;

/// What a worker tells of one case. Whoever merges draws a failing one again.
struct CaseNote {
  std::uint64_t edges = 0;
  bool is_valid = true;
};

std::uint64_t edges_of(const Scenario& scenario) {
  std::uint64_t reached = 0;
  for (std::size_t edge = 0; edge < all_edges().size(); ++edge)
    reached |= std::uint64_t{all_edges()[edge].reached(scenario)} << edge;
  return reached;
}

/// Runs blocks of cases. Each case has a strand of the seed to itself, so any thread draws it
/// alike.
class CaseRunner {
 public:
  CaseRunner(Hunt hunt, Count cases, std::function<bool()> should_stop,
             const std::atomic<bool>* stop)
      : hunt_(std::move(hunt)),
        space_(space_of(hunt_)),
        oracle_(oracle_of(hunt_, stop)),
        cases_(cases),
        should_stop_(std::move(should_stop)) {}

  std::string operator()(Count block) {
    WireWriter part;
    const Count first = block * kCasesInBlock;
    for (Count index = first; index - first < kCasesInBlock && index < std::min(cases_, fatal_at_);
         ++index) {
      if (should_stop_ && should_stop_()) break;
      SeededChoices choices(hunt_.fixed.seed, index);
      const Scenario scenario = generate(space_, choices);
      try {
        const Violations violations = judge(hunt_, *oracle_, scenario);
        part.put(CaseNote{edges_of(scenario)});
        part.put(violations.size());
        for (const Violation& violation : violations) put(part, violation, index);
      } catch (const InputError& error) {
        part.put(CaseNote{.is_valid = false});
        part.put(error.what());
      } catch (const Interrupted&) {
        break;
      }
    }
    return part.take();
  }

 private:
  void put(WireWriter& part, const Violation& violation, Count index) {
    part.put(violation.id);
    part.put(violation.detail);
    part.put(violation.is_fatal);
    part.put(violation.is_slow);
    if (violation.is_fatal) fatal_at_ = index;
  }

  Hunt hunt_;
  Space space_;
  std::shared_ptr<Oracle> oracle_;
  Count cases_;
  Count fatal_at_ = kMaxCount;
  std::function<bool()> should_stop_;
};

MakeWorker runners_from_brief(std::string_view brief) {
  WireReader wire(brief);
  const auto cases = wire.get<Count>();
  return [cases, hunt = from_brief(wire.text())] { return CaseRunner(hunt, cases, {}, nullptr); };
}

class Campaign {
 public:
  Campaign(const Hunt& hunt, const CampaignOptions& options)
      : hunt_(hunt),
        options_(options),
        space_(space_of(hunt)),
        oracle_(oracle_of(hunt, options.stop)),
        cases_(options.cases.value_or(options.seconds ? kMaxCount : kDefaultCases)),
        edge_counts_(all_edges().size()) {}

  CampaignResult run() {
    try {
      if (options_.replay) {
        replay();
      } else {
        try_corpus();
        if (!ended_) draw_cases();
      }
    } catch (const Interrupted&) {  // What was found stands.
    }
    result_.interrupted = is_stopped();
    if (result_.cases > 0 && result_.invalid == result_.cases && !result_.interrupted)
      bad_input("no case is valid: {}", first_refusal_);
    for (std::size_t edge = 0; edge < edge_counts_.size() && !options_.replay; ++edge) {
      if (applies(all_edges()[edge], space_))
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

  void judge_as_it_is(const Scenario& scenario) {
    const Violations violations = judge(hunt_, *oracle_, scenario);
    ++result_.cases;
    for (const Violation& violation : violations) {
      if (is_new(violation)) add_failure(violation, scenario);
    }
  }

  void replay() {
    Scenario scenario = hunt_.fixed;
    if (space_.jobs) override_keys(scenario, space_.fixed);
    judge_as_it_is(scenario);
  }

  void try_corpus() {
    if (options_.corpus.empty()) return;
    for (Scenario& scenario : read_corpus(options_.corpus)) {
      if (ended_ || !(is_ring(scenario) ? space_.rings : space_.jobs)) continue;
      if (!is_ring(scenario) || !space_.jobs) override_keys(scenario, space_.fixed);
      try {
        judge_as_it_is(scenario);
      } catch (const InputError&) {  // It was kept by a campaign with other fixed keys.
      }
    }
  }

  void draw_cases() {
    const BlockWork work{
        .blocks = ceil_div(cases_, kCasesInBlock),
        .make_worker =
            [this] {
              return CaseRunner(
                  hunt_, cases_, [this] { return ended_ || should_stop(); }, options_.stop);
            },
        .merge = [this](Count block,
                        std::string_view part) { return merge(block, WireReader(part)); },
        .kind = hunt_.make_planner ? "" : kCampaignWork.name,
        .brief =
            [this] {
              WireWriter wire;
              wire.put(cases_);
              wire.put(to_brief(hunt_));
              return wire.take();
            }};
    options_.crew->run(work, options_.threads);
  }

  bool merge(Count block, WireReader part) {
    Count index = block * kCasesInBlock;
    for (; !part.done() && !ended_; ++index) {
      ++result_.cases;
      const auto note = part.get<CaseNote>();
      for (std::size_t edge = 0; edge < edge_counts_.size(); ++edge)
        edge_counts_[edge] += static_cast<Count>(note.edges >> edge & 1);
      if (!note.is_valid) {
        const std::string_view refusal = part.text();
        if (result_.invalid++ == 0) first_refusal_ = refusal;
        continue;
      }
      for (auto violations = part.get<std::size_t>(); violations > 0; --violations) {
        const Violation violation{std::string(part.text()), std::string(part.text()),
                                  part.get<bool>(), part.get<bool>()};
        if (is_new(violation)) shrink_and_add(violation, index);
      }
    }
    report_progress();
    constexpr Count kCasesToGiveUp = 2000;
    if (result_.invalid == result_.cases && result_.cases >= kCasesToGiveUp) return false;
    // Blocks that were finished in time still count, so only one that was cut short ends the work.
    const bool is_whole = index == (block + 1) * kCasesInBlock;
    return !ended_ && (!should_stop() || (is_whole && late_blocks_++ < 64));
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
    return seen_.insert(violation.id).second;
  }

  void shrink_and_add(Violation violation, Count index) {
    RecordedChoices choices(hunt_.fixed.seed, index);
    generate(space_, choices);
    // A subject that has hung once is not made to do so again.
    bool has_hung = violation.is_slow;
    const auto still_fails = [&](const Scenario& candidate) {
      if (has_hung || is_stopped()) return false;
      try {
        for (const Violation& found : judge(hunt_, *oracle_, candidate)) {
          has_hung |= found.is_slow;
          if (found.id != violation.id) continue;
          violation = found;
          return true;
        }
      } catch (const InputError&) {  // Not valid, so no smaller failure.
      } catch (const Interrupted&) {
      }
      return false;
    };
    // A subject that fails must be started again, which is slow.
    const Count tries = violation.id == "subject-error" ? 150 : 3000;
    const Scenario smallest = shrink(space_, choices.record(), still_fails, tries);
    add_failure(violation, smallest);
  }

  void add_failure(const Violation& violation, const Scenario& scenario) {
    Failure& failure = result_.failures.emplace_back(describe_failure(hunt_, violation, scenario));
    failure.found_after = result_.cases;
    if (options_.corpus.empty()) return;
    failure.saved_as = save_to_corpus(
        options_.corpus, failure, hunt_.find ? policy_for(*hunt_.find, hunt_.policy) : Policy{});
  }

  const Hunt& hunt_;
  const CampaignOptions& options_;
  Space space_;
  std::unique_ptr<Oracle> oracle_;
  Count cases_;
  Clock::time_point start_ = Clock::now();

  CampaignResult result_;
  std::vector<Count> edge_counts_;
  std::set<std::string> seen_;
  std::string first_refusal_;
  std::atomic<bool> ended_ = false;

  Count late_blocks_ = 0;
};

}  // namespace

const WorkKind kCampaignWork{"campaign", runners_from_brief};

CampaignResult run_campaign(const Hunt& hunt, const CampaignOptions& options) {
  return Campaign(hunt, options).run();
}

Count MutantsResult::survivors() const {
  return std::ranges::count_if(hunts,
                               [](const auto& hunt) { return hunt.second.failures.empty(); });
}

MutantsResult hunt_mutants(const Hunt& hunt, CampaignOptions options) {
  if (!(hunt.fixed.given - KeySet{Key::seed}).empty())
    bad_input("--mutants takes no scenario keys but --seed");
  options.stop_at_first = true;
  const Progress progress = std::exchange(options.progress, {});
  MutantsResult result;
  for (const Mutant& mutant : all_mutants()) {
    Hunt one = hunt;
    one.mutant = mutant.name;
    CampaignResult campaign = run_campaign(one, options);
    result.interrupted = campaign.interrupted;
    if (result.interrupted) break;
    result.hunts.emplace_back(&mutant, std::move(campaign));
    if (progress) progress(std::ssize(result.hunts), std::ssize(all_mutants()));
  }
  return result;
}

}  // namespace lockstep
