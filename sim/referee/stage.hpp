// Plays one launch of the user's job, as often as its verdict needs. Each time, the command runs
// from its beginning, since the job may need what earlier steps have made.
#pragma once

#include <deque>
#include <memory>
#include <set>

#include "sim/referee/attempt.hpp"
#include "sim/referee/launch/command_run.hpp"

namespace lockstep::referee {

/// The rehearsal has learnt how to be more like the real job, and must begin this launch again.
struct StartOver : std::exception {};

struct AttemptPlan {
  Start start;  ///< The stage fills in its shapes, its folders and its fidelities.
  Watching watching;
  std::optional<Count> world_size;  ///< If it is not the usual one.
  std::optional<Clock::duration> time;
  /// This is a run of the job itself, and no comparison. It may throw StartOver.
  bool is_real = true;
  std::optional<std::string> log_prefix;
};

class Stage {
 public:
  Stage(const ScriptJob& job, Session& session, ForkServers& servers, RunLimits limits);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

  /// A restart finds the files that the attempt before it left. Throws NotStarted.
  Attempt play(AttemptPlan plan);
  /// Lets the command go on after the latest attempt, which must have ended well.
  CommandRun::Request what_follows();
  void move_to_next_launch() { launches_.emplace_back(); }

  const RunLimits& limits() const { return limits_; }
  const ForkServers::Greeting& greeting() const { return servers_.greeting(); }
  /// The files that real attempts wrote.
  const std::set<std::string>& written() const { return written_; }
  const std::set<std::string>& stand_ins() const { return stand_ins_; }

 private:
  /// What has been learnt about one launch.
  struct LearntSettings {
    std::optional<Shape> asked;
    EnumSet<Fidelity> fidelities;
    std::vector<Count> whole_loaders;
    bool has_started_over = false;
    std::filesystem::path job_folder;
  };

  std::vector<std::string> with_out_folder(std::vector<std::string> words) const;
  Launch plain_launch() const;
  Launch reach_launch(const AttemptPlan& plan, const RunLimits& limits);
  Attempt play_launch(Launch launch, AttemptPlan plan, LearntSettings& learnt,
                      const RunLimits& limits);
  bool learn(const Attempt& attempt, LearntSettings& learnt);
  void end_command();

  const ScriptJob& job_;
  Session& session_;
  ForkServers& servers_;
  RunLimits limits_;
  std::filesystem::path memos_;
  std::deque<LearntSettings> launches_{1};  ///< The last is of the launch that is being judged.
  std::optional<CommandRun> command_;
  std::set<std::string> written_;
  std::set<std::string> stand_ins_;
};

}  // namespace lockstep::referee
