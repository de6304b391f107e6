// What follows from a Hunt: where cases are drawn, who judges them, and how a failure is repeated.
#pragma once

#include "fuzz/campaign.hpp"

namespace lockstep {

/// Throws an InputError for fixed keys that cannot go with the hunt.
Space space_of(const Hunt& hunt);

std::unique_ptr<Oracle> oracle_of(const Hunt& hunt, const std::atomic<bool>* stop);

/// The oracle's violations, without those that are waived.
Violations judge(const Hunt& hunt, Oracle& oracle, const Scenario& scenario);

Failure describe_failure(const Hunt& hunt, const Violation& violation, const Scenario& scenario);

/// For the other processes of a cluster.
std::string to_brief(const Hunt& hunt);
Hunt from_brief(std::string_view brief);

}  // namespace lockstep
