#pragma once

#include "fuzz/generators/generate.hpp"
#include "fuzz/oracles/oracle.hpp"
#include "fuzz/subjects/outside_planner.hpp"
#include "sim/check/promises/promise_checker.hpp"

namespace lockstep::fuzz {

/// A subject receives exactly these keys in every scenario.
inline constexpr KeySet kSubjectKeys{Key::rows,          Key::world_size, Key::num_workers,
                                     Key::batch_size,    Key::mode,       Key::drop_last,
                                     Key::min_batch_size};

/// The result has every key in kSubjectKeys, and no other.
Scenario as_subject_sees_it(const Scenario& scenario);

/// SubjectOracle checks a user's planner against the first eight promises.
class SubjectOracle final : public Oracle {
 public:
  explicit SubjectOracle(std::unique_ptr<OutsidePlanner> planner) : planner_(std::move(planner)) {}

  Violations judge(const Scenario& scenario) override;

 private:
  std::unique_ptr<OutsidePlanner> planner_;
  check::PromiseChecker promises_;
};

}  // namespace lockstep::fuzz
