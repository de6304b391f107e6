#pragma once

#include <memory>

#include "sim/base/budget.hpp"
#include "sim/model/findings/finding.hpp"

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
  uneven_stop,
  unobserved
};
constexpr auto names_of(UnknownReason /*any*/) {
  return names("no-strategy", "over-budget", "join-with-accumulation", "shuffled-shards",
               "random-draws", "shuffle-buffer", "sessions", "restarts", "faults",
               "depends-on-data", "slow-ranks", "uneven-stop", "unobserved");
}

/// What the user asks of a verdict, apart from the scenario.
struct Policy {
  FindingIds allow;  ///< Lowered to warnings.
  FindingIds deny;   ///< Raised to errors.
  Count budget = kDefaultBudget;
};

struct Orders;

struct Judgement {
  std::vector<Finding> findings;
  EnumSet<UnknownReason> unknown_reasons;

  /// What is known of the other orders of shuffled sources, where the order matters.
  std::shared_ptr<const Orders> orders;
  /// For UnknownReason::unobserved: what kept a real loader from being seen as it would run.
  std::string unobserved;
  Policy policy;   ///< The one that it was concluded under.
  Count work = 0;  ///< The units of the budget that it took; with shuffled sources, for one order.

  Finding& add(FindingId id, Severity severity, Cause cause = Cause::plain) {
    return findings.emplace_back(id, severity, cause);
  }

  /// Adds another's doubts, and its findings where this has none of that id as grave.
  void absorb(Judgement&& other);

  /// Applies the policy, then puts errors first and the gravest first among them.
  void conclude(const Policy& asked);

  const Finding* find(FindingId id) const;

  FindingIds errors() const {
    FindingIds ids;
    for (const Finding& finding : findings) {
      if (finding.severity == Severity::error) ids.insert(finding.id);
    }
    return ids;
  }

  /// The gravest error that the policy lowered to a warning, or null.
  const Finding* first_allowed() const;

  Verdict verdict() const {
    if (!errors().empty()) return Verdict::unsafe;
    return unknown_reasons.empty() ? Verdict::safe : Verdict::unknown;
  }
};

/// The verb that judges a scenario.
enum class Runner { check, simulate, ring };
constexpr auto names_of(Runner /*any*/) { return names("check", "simulate", "ring"); }

/// How a run that was played came to its end.
enum class Outcome { completed, stuck, crashed, drifted, unknown };
constexpr auto names_of(Outcome /*any*/) {
  return names("completed", "stuck", "crashed", "drifted", "unknown");
}

}  // namespace lockstep::inline model
