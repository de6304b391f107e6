// Runs the job in other shapes, to learn what it means to do with its rows.
#pragma once

#include <map>

#include "sim/referee/judge/comparisons.hpp"
#include "sim/referee/script_result.hpp"
#include "sim/referee/stage.hpp"

namespace lockstep::referee {

class OtherRuns : public Comparisons {
 public:
  /// `took` is the time of the job's own attempt. Whatever goes wrong is added to `result`.
  OtherRuns(Stage& stage, const Attempt& own, Clock::duration took, ScriptResult& result)
      : stage_(stage), own_(own), took_(took), result_(result) {}

  const std::vector<PassLog>& loader_on(Count ranks, const LoaderSettings& loader) override;
  const std::vector<ScriptPass>* job_on(Count ranks) override;

 private:
  std::optional<Attempt> play(Count ranks, AttemptPlan plan);
  std::filesystem::path read_loaders(Count ranks, const LoaderSettings& first);

  Stage& stage_;
  const Attempt& own_;
  Clock::duration took_;
  ScriptResult& result_;
  std::map<Count, std::filesystem::path> folders_;
  std::set<Count> ended_early_;
  std::map<std::pair<Count, std::pair<Count, Count>>, std::vector<PassLog>> loaders_;
  std::map<Count, std::optional<std::vector<ScriptPass>>> jobs_;
};

}  // namespace lockstep::referee
