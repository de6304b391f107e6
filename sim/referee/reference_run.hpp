// Runs the script on one rank, to learn which rows its loaders are meant to read.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sim/referee/attempt.hpp"
#include "sim/referee/record/script_pass.hpp"

namespace lockstep::referee {

class ReferenceRun {
 public:
  /// Starts a job of one rank, with the given bound on each loader's rows, until it has shown
  /// enough.
  using Run =
      std::function<Attempt(Count rows, const std::function<bool(const Watch&)>& is_enough)>;

  ReferenceRun(const std::vector<ScriptPass>& passes, Run run)
      : passes_(passes), run_(std::move(run)) {}

  /// The script is run on the first call. Null if it did not reach that loader. The result lasts
  /// until the next call.
  const PassLog* rows_of(const LoaderSettings& loader);

 private:
  const std::vector<ScriptPass>& passes_;
  Run run_;
  std::optional<std::filesystem::path> folder_;
  PassLog latest_;
};

}  // namespace lockstep::referee
