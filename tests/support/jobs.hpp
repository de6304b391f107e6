// Scenarios for tests, written as JSON or drawn at random.
#pragma once

#include "sim/base/choices.hpp"
#include "sim/model/findings/judgement.hpp"
#include "sim/model/loaders/job.hpp"
#include "tests/support/helpers.hpp"

namespace lockstep::test {

/// `keys` is the inside of a JSON object, with ' for ".
Scenario scenario(std::string keys);

inline Job job(const std::string& keys) { return Job(scenario(keys)); }

/// "error:unequal-steps warning:worker-skew", and "?" for each unknown reason.
std::string summary(const Judgement& judgement);

/// The flags that repeat a scenario.
std::string flags_of(const Scenario& scenario);

/// A small, valid scenario of that strategy, with any of the keys that `check` can settle.
Scenario random_scenario(const Strategy& strategy, Choices& choices);

}  // namespace lockstep::test
