// Finder looks for one given finding, whereas the other oracles look for broken promises.
#pragma once

#include "fuzz/generators/generate.hpp"
#include "fuzz/oracles/oracle.hpp"
#include "sim/explore/judge_with.hpp"

namespace lockstep::fuzz {

/// The result is the verb that can report the finding for scenarios with these keys.
Runner runner_for(FindingId id, const Scenario& fixed);

/// The returned policy raises a warning-only finding to an error, so that Finder can see it.
Policy policy_for(FindingId id, Policy policy);

/// The space omits keys that cause a finding with any loader, such as a wrong declared_steps.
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
