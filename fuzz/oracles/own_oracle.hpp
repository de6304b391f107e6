// OwnOracle checks the invariants of lockstep's own planners, simulator and ring, or of a mutant.
#pragma once

#include "fuzz/mutants/mutant.hpp"
#include "fuzz/oracles/oracle.hpp"
#include "sim/check/checker.hpp"
#include "sim/check/promises/promise_checker.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::fuzz {

class OwnOracle final : public Oracle {
 public:
  /// `order`, if given, picks timings and faults in place of each scenario's seed.
  explicit OwnOracle(const Mutant* mutant = nullptr, Choices* order = nullptr)
      : mutant_(mutant),
        order_(order),
        checker_(mutant != nullptr ? mutant->matcher : first_parting) {}

  Violations judge(const Scenario& scenario) override;

  /// A faulty ring scheme or signal reset is expected to fail, unless its key is among these.
  KeySet asked_about;

 private:
  void judge_job(const Scenario& scenario);
  void judge_agreement(const Job& calm, const check::CheckResult& checked,
                       const simulate::SimulationResult& simulated);
  void judge_ledger(const Job& job);
  void judge_resume(const Job& job, const simulate::SimulationResult& simulated);
  void judge_sessions(const Job& job, const simulate::SimulationResult& simulated);
  void judge_survival(const Job& job, const Judgement& checked,
                      const simulate::SimulationResult& simulated);
  void judge_ring(const Scenario& scenario);

  Scenario as_mutant_has_it(Scenario scenario) const;
  void fail(const char* id, std::string detail);

  const Mutant* mutant_;
  Choices* order_;
  check::Checker checker_;
  check::PromiseChecker promises_;
  Violations violations_;
};

}  // namespace lockstep::fuzz
