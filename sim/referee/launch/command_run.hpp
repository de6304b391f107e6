// Runs the user's own command in the sandbox. probe/launchers hands over each job that it launches.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/referee/launch/launch.hpp"
#include "sim/referee/launch/limits.hpp"
#include "sim/referee/launch/session.hpp"

namespace lockstep::referee {

class CommandRun {
 public:
  /// `words` are the job's command, with `{out}` filled in.
  CommandRun(Session& session, const ScriptJob& job, const std::vector<std::string>& words,
             const std::filesystem::path& job_folder);

  struct Request {
    enum class Kind { launch, start_over, end };
    Kind kind = Kind::end;
    Launch launch;
    Count status = 0;
  };

  /// Lets the command go on from its latest requests, and waits for the next. Throws NotStarted.
  Request next(const RunLimits& limits);
  /// Returns what each rank starts as. srun has started only the first task so far.
  std::vector<Launch> ranks_of(Launch first, Shape shape, const RunLimits& limits);
  const std::filesystem::path& output() const { return output_; }

 private:
  Request await(const RunLimits& limits);
  Request read(const std::filesystem::path& file) const;

  std::filesystem::path folder_;
  std::filesystem::path output_;
  bool has_network_;
  std::vector<std::filesystem::path> unanswered_;
};

}  // namespace lockstep::referee
