// Other runs of a job, which show what it means to do with its rows.
#pragma once

#include <optional>
#include <vector>

#include "sim/referee/record/script_pass.hpp"

namespace lockstep::referee {

/// Each run takes time, so a judge asks for one only where it could change the verdict.
class Comparisons {
 public:
  virtual ~Comparisons() = default;

  /// For each rank of a job of that size, all the rows that its loader gives, whatever the loop
  /// would take. It is empty if that job does not get so far.
  virtual const std::vector<PassLog>& loader_on(Count ranks, const LoaderSettings& loader) = 0;
  /// The passes of a job of that size, or null if it does not run to its end.
  virtual const std::vector<ScriptPass>* job_on(Count ranks) = 0;
};

/// One rank's reading of the whole loader, or null.
const PassLog* reference_for(const ScriptPass& pass, Count world_size, Comparisons& others);

}  // namespace lockstep::referee
