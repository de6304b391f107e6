// Looks for one finding, where the other oracles look for broken promises.
#pragma once

#include "fuzz/generators/generate.hpp"
#include "fuzz/oracles/oracle.hpp"
#include "sim/explore/judge_with.hpp"

namespace lockstep::fuzz {

/// The verb that can give the finding, for scenarios with these keys.
Runner runner_for(FindingId id, const Scenario& fixed);

/// A finding that is only ever a warning is raised, so that it can be looked for.
Policy policy_for(FindingId id, Policy policy);

/// Leaves out the keys that give a finding whatever the loader does, such as a false
/// declared_steps.
Space space_for(FindingId id, Scenario fixed);

class Finder final : public Oracle {
 public:
  Finder(FindingId id, Runner runner, const Policy& policy);

  Violations judge(const Scenario& scenario) override;

 private:
  FindingId id_;
  Runner runner_;
  Policy policy_;
};

}  // namespace lockstep::fuzz
