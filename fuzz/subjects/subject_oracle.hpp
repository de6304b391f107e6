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

/// The result has every key that a planner or a ring subject is told, and no other.
Scenario as_subject_sees_it(const Scenario& scenario);

/// Calls `use` with a job whose plan is the one in `line`, a subject's answer.
void with_answered_job(const Scenario& scenario, std::string_view line,
                       const std::function<void(const Job&)>& use);

/// Gives what `judge` does, or else the violation of a subject that fails, or whose latest answer,
/// `line`, makes no sense.
Violations unless_subject_fails(OutsidePlanner& planner, const std::string& line,
                                const std::function<Violations()>& judge);

/// SubjectOracle checks a user's planner against the first eight promises, or against all.
class SubjectOracle final : public Oracle {
 public:
  explicit SubjectOracle(std::unique_ptr<OutsidePlanner> planner, bool every_promise = false)
      : planner_(std::move(planner)), every_promise_(every_promise) {}

  Violations judge(const Scenario& scenario) override;

 private:
  Violations judge_answer(const Job& job, Promises asked);
  void judge_resume(const Job& job, Violations& violations);

  std::unique_ptr<OutsidePlanner> planner_;
  bool every_promise_;
  std::string line_;  ///< The latest answer.
  check::PromiseChecker promises_;
};

}  // namespace lockstep::fuzz
