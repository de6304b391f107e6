#pragma once

#include <memory>

#include "sim/base/budget.hpp"
#include "sim/model/findings/finding.hpp"
#include "sim/model/findings/measures.hpp"

namespace lockstep::inline model {

enum class Verdict { safe, unsafe, unknown };
constexpr auto names_of(Verdict /*any*/) { return names("safe", "unsafe", "unknown"); }

/// A reason why a job with no error still cannot be called safe.
enum class UnknownReason {
  no_strategy,
  over_budget,
  join_with_accumulation,
  shuffled_shards,
  random_draws,
  shuffle_buffer,
  sessions,
  restarts,
  faults,
  depends_on_data,
  slow_ranks,
  unobserved,
  unfinished,
  no_collective,
  cannot_rehearse,
  not_checked,
  nothing_trained,
  no_launch
};
constexpr auto names_of(UnknownReason /*any*/) {
  return names("no-strategy", "over-budget", "join-with-accumulation", "shuffled-shards",
               "random-draws", "shuffle-buffer", "sessions", "restarts", "faults",
               "depends-on-data", "slow-ranks", "unobserved", "unfinished", "no-collective",
               "cannot-rehearse", "not-checked", "nothing-trained", "no-launch");
}

/// The user's settings for judging a scenario.
struct Policy {
  FindingIds allow;  ///< Lowered to warnings.
  FindingIds deny;   ///< Raised to errors.
  Count budget = kDefaultBudget;
};

struct Orders;

struct Judgement {
  std::vector<Finding> findings;
  EnumSet<UnknownReason> unknown_reasons;

  /// The results for other orders of shuffled sources, if the order matters.
  std::shared_ptr<const Orders> orders;
  /// Why the real loader or script could not be observed to its end.
  std::string unobserved;
  Limit limit = Limit::work;  ///< The cause of `over_budget`.
  std::optional<Measures> measures;

  Policy policy;   ///< The policy that conclude() applied.
  Count work = 0;  ///< Budget units spent. With shuffled sources, this is for one order.

  Finding& add(FindingId id, Severity severity, Cause cause = Cause::plain) {
    return findings.emplace_back(id, severity, cause);
  }

  void give_up(Limit reached) {
    unknown_reasons.insert(UnknownReason::over_budget);
    limit = reached;
  }

  /// Merges in the other's unknown reasons and findings, keeping the more severe of each id.
  void absorb(Judgement&& other);

  /// Applies the policy, then sorts errors before warnings, each in the order of findings.def.
  void conclude(const Policy& asked);

  const Finding* find(FindingId id) const;

  FindingIds errors() const {
    FindingIds ids;
    for (const Finding& finding : findings) {
      if (finding.severity == Severity::error) ids.insert(finding.id);
    }
    return ids;
  }

  /// The most severe error that the policy lowered to a warning, or null.
  const Finding* first_allowed() const;

  Verdict verdict() const {
    if (!errors().empty()) return Verdict::unsafe;
    return unknown_reasons.empty() ? Verdict::safe : Verdict::unknown;
  }
};

/// The verb that judges a scenario.
enum class Runner { check, simulate, ring };
constexpr auto names_of(Runner /*any*/) { return names("check", "simulate", "ring"); }

/// How a simulated run ended.
enum class Outcome { completed, stuck, crashed, drifted, unknown };
constexpr auto names_of(Outcome /*any*/) {
  return names("completed", "stuck", "crashed", "drifted", "unknown");
}

}  // namespace lockstep::inline model
