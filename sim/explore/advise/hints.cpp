#include "sim/explore/advise/hints.hpp"

#include <algorithm>
#include <deque>

#include "sim/base/error.hpp"
#include "sim/explore/advise/moves.hpp"
#include "sim/explore/judge_with.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::explore {
namespace {

constexpr std::size_t kMostHints = 3;
constexpr int kMostChanges = 3;
constexpr Count kWork = 20'000'000;
constexpr Count kCostOfATry = 20'000;  ///< It limits them to a thousand.

/// No change removes these unknown reasons. Their own messages tell the user what to do.
constexpr EnumSet<UnknownReason> kBeyondHints{
    UnknownReason::no_strategy, UnknownReason::over_budget, UnknownReason::sessions,
    UnknownReason::restarts,    UnknownReason::faults,      UnknownReason::unobserved};

Count rows_of(const Judgement& judgement, FindingId id) {
  const Finding* finding = judgement.find(id);
  return finding != nullptr ? (*finding)[Fact::rows] : 0;
}

/// Whether the job ends before its restart, which avoids a resume error without fixing it.
bool dodges_restart(const Judgement& judgement) {
  return std::ranges::count(judgement.findings, Cause::unreached_restart, &Finding::cause) > 0;
}

/// Tries single changes first, and builds on a change only if it fixed something.
class HintSearch {
 public:
  HintSearch(const Scenario& scenario, const Judgement& judgement, const Retry& retry)
      : original_(scenario), judgement_(judgement), retry_(retry) {}

  Hints run() {
    open_.push_back({original_, judgement_});
    for (; !open_.empty() && hints_.empty(); open_.pop_front()) {
      const Partial& from = open_.front();
      const HintMoves moves = hint_moves(from.scenario, from.judgement, policy());
      left_ -= moves.work;
      for (const Move& move : moves.direct) try_move(from, move);
      for (const Move& move : moves.last_resorts) {
        if (hints_.empty()) try_move(from, move);
      }
      for (const Move& move : moves.acceptances) try_move(from, move);
    }
    return std::move(hints_);
  }

 private:
  struct Partial {
    Scenario scenario;
    Judgement judgement;
    int changes = 0;
  };

  Policy policy() const {
    Policy policy = judgement_.policy;
    policy.budget = std::clamp<Count>(left_ / 2, 0, policy.budget);
    return policy;
  }

  void try_move(const Partial& from, const Move& move) try {
    left_ -= kCostOfATry + 4 * std::ssize(from.scenario.rows);
    if (left_ <= 0 || hints_.size() == kMostHints) return;
    Scenario changed = from.scenario;
    move.apply(changed);
    const KeySet keys = changed_keys(original_, changed);
    if (keys.empty() || std::ranges::count(hints_, keys, &Fix::changed) > 0) return;
    Judgement tried = retry_(changed, policy());
    left_ -= tried.work;
    if (tried.verdict() != Verdict::safe) {
      const bool mends = !(from.judgement.errors() - tried.errors()).empty() ||
                         !(from.judgement.unknown_reasons - tried.unknown_reasons).empty();
      if (mends && from.changes + 1 < kMostChanges &&
          !tried.unknown_reasons.contains(UnknownReason::over_budget))
        open_.push_back({std::move(changed), std::move(tried), from.changes + 1});
    } else if (!dodges_restart(tried) || dodges_restart(judgement_)) {
      hints_.push_back({.scenario = std::move(changed),
                        .changed = keys,
                        .unread = rows_of(tried, FindingId::unread_rows),
                        .repeated = rows_of(tried, FindingId::repeated_rows)});
    }
  } catch (const InputError&) {  // The loader rejects the changed scenario.
  }

  const Scenario& original_;
  const Judgement& judgement_;
  const Retry& retry_;
  Count left_ = kWork;
  std::deque<Partial> open_;
  Hints hints_;
};

}  // namespace

Retry retry_with(Runner runner, std::optional<Count> seeds) {
  if (seeds < simulate::kDefaultSeeds) seeds.reset();
  return [=](const Scenario& scenario, const Policy& policy) {
    if (runner == Runner::ring) return judge_with(runner, scenario, policy);
    Judgement checked = judge_with(Runner::check, scenario, policy);
    const bool is_safe = checked.verdict() == Verdict::safe;
    if (!checked.errors().empty() || (is_safe && runner == Runner::check)) return checked;
    Judgement simulated = judge_with(Runner::simulate, scenario, policy, seeds);
    checked.work = simulated.work += checked.work;
    return is_safe && simulated.unknown_reasons.contains(UnknownReason::over_budget) ? checked
                                                                                     : simulated;
  };
}

Hints find_hints(const Scenario& scenario, const Judgement& judgement, const Retry& retry) {
  if (judgement.verdict() == Verdict::safe) return {};
  if (judgement.errors().empty() && !(judgement.unknown_reasons & kBeyondHints).empty()) return {};
  return HintSearch(scenario, judgement, retry).run();
}

LazyHints lazy_hints(const Scenario& scenario, const Judgement& judgement, Runner runner,
                     std::optional<Count> seeds) {
  return [&scenario, &judgement, runner, seeds] {
    return find_hints(scenario, judgement, retry_with(runner, seeds));
  };
}

}  // namespace lockstep::explore
