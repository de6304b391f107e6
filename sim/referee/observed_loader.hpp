// The verdict on a real loader, and on how it resumes.
#pragma once

#include "sim/referee/observed_pass.hpp"

namespace lockstep::referee {

struct ObservedResult {
  /// The resumed pass, or else the whole one. Its judgement covers everything observed.
  JudgedPass judged;
  RowIds ids = RowIds::none;

  struct Checkpoint {
    Count world_size = 0;
    Count after_steps = 0;
  };
  std::optional<Checkpoint> resumed_from;
  bool rows_from_dataset = false;
};

ObservedResult judge_loader(const Scenario& scenario, const Observation& seen,
                            const Policy& policy);

}  // namespace lockstep::referee
