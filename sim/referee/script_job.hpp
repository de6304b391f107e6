// A training job, and how the user wants it rehearsed.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/value.hpp"
#include "sim/model/findings/judgement.hpp"
#include "sim/referee/launch/input_files.hpp"

namespace lockstep::referee {

/// Each rank is a process of this machine.
inline constexpr Count kMostScriptRanks = 1024;

/// In a command, this stands for a fresh folder.
inline constexpr std::string_view kOutFolder = "{out}";

struct Shape {
  Count per_node() const { return world_size / nodes; }
  friend bool operator==(const Shape&, const Shape&) = default;

  Count world_size = 2;
  Count nodes = 1;
};

struct ScriptRestart {
  Count after_steps = 0;  ///< Optimizer steps since the latest start.
  std::optional<Count> world_size;
  std::vector<std::string> args;  ///< Added to the command's own.
};

enum class RareEvent {
#define RARE_EVENT(id, ...) id,
#include "sim/referee/rare_events.def"
#undef RARE_EVENT
};
constexpr auto names_of(RareEvent /*any*/) {
  return std::to_array<std::string_view>({
#define RARE_EVENT(id, name, ...) name,
#include "sim/referee/rare_events.def"
#undef RARE_EVENT
  });
}

struct EventWords {
  std::string_view condition;
  std::string_view deed;
  std::string_view decision;
};

const EventWords& words_of(RareEvent event);

/// A rare event, and perhaps where it strikes.
struct Injection {
  /// As `--inject` takes it: `nan-loss`, `nan-loss@1:2` or `signal@1:2:SIGTERM`.
  std::string words() const;

  RareEvent event = RareEvent::nan_loss;
  std::optional<Count> rank;
  Count batch = 0;  ///< Among all that reach a model on that rank, from 1.
  std::string signal;
};

std::vector<Injection> every_rare_event();

/// A respect in which the rehearsal keeps to the real job, and is slower. The probe knows the
/// names.
enum class Fidelity { full_model, full_passes, real_width, autocast };
constexpr auto names_of(Fidelity /*any*/) {
  return names("full_model", "full_passes", "real_width", "autocast");
}

struct ScriptJob {
  /// A script, or -m and a module, or any command; and then its arguments.
  std::vector<std::string> command;
  std::string python = "python3";
  std::string folder;  ///< Where the command starts, if not in the working directory.

  std::optional<Count> world_size;
  std::optional<Count> nodes;
  std::optional<Count> ranks_per_node;
  std::vector<ScriptRestart> restarts;
  /// If a restart cannot be tried, the verdict is unknown.
  bool requires_asked_checks = true;
  std::optional<Count> max_steps;
  double timeout_s = 300;
  Count seed = 0;
  std::optional<std::vector<Injection>> inject;  ///< All the events, unless this is given.
  /// A campaign also has so many of them strike at random, by that seed.
  Count drawn_events = 0;
  std::uint64_t draw_seed = 0;
  EnumSet<Fidelity> fidelities;

  bool sandbox = true;
  bool network = false;
  std::vector<std::string> scratch;
  std::string logs;  ///< A folder for each rank's output, or empty.

  std::optional<Count> max_unread;
  std::optional<Count> max_repeated;
  Policy policy;
  bool wants_scenario = false;
  std::shared_ptr<InputFiles> inputs;  ///< If this is set, it learns which files the job reads.

  /// The shape that lockstep's own flags give, if they do. Throws an InputError if they disagree.
  std::optional<Shape> shape() const;
  std::string working_folder() const;
  /// Whether the command is a Python script or module, which lockstep launches itself.
  bool is_plain_script() const;
  /// Without a sandbox, a second run would meet what the first wrote, unless that is in `{out}`.
  bool may_run_again() const;
};

/// Throws an InputError for a job that cannot be started.
void validate(const ScriptJob& job);

}  // namespace lockstep::referee
