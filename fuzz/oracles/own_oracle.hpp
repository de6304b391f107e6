// Holds lockstep's own planners, simulator and ring, or a mutant of one, to all that must be true.
#pragma once

#include "fuzz/mutants/mutant.hpp"
#include "fuzz/oracles/oracle.hpp"
#include "sim/check/checker.hpp"
#include "sim/promises/promise_checker.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep {

class OwnOracle final : public Oracle {
 public:
  /// `order`, if given, picks timings and faults in place of each scenario's seed.
  explicit OwnOracle(const Mutant* mutant = nullptr, Choices* order = nullptr)
      : mutant_(mutant), order_(order) {}

  Violations judge(const Scenario& scenario) override;

 private:
  void judge_job(const Scenario& scenario);
  void judge_agreement(const Job& calm, const CheckResult& checked, const SimulationResult& played);
  void judge_resume(const Job& job, const SimulationResult& played);
  void judge_sessions(const Job& job, const SimulationResult& played);
  void judge_survival(const Job& job, const SimulationResult& calm, const SimulationResult& played);
  void judge_ring(const Scenario& scenario);

  Scenario as_mutant_has_it(Scenario scenario) const;
  void fail(const char* id, std::string detail);

  const Mutant* mutant_;
  Choices* order_;
  Checker checker_;
  PromiseChecker promises_;
  Violations violations_;
};

}  // namespace lockstep
