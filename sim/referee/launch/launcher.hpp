// Starts and kills a script's ranks, as forks of servers that have imported its libraries.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/base/embedded.hpp"
#include "sim/referee/launch/descriptor.hpp"
#include "sim/referee/launch/input_watcher.hpp"
#include "sim/referee/launch/keeper.hpp"
#include "sim/referee/script_job.hpp"

namespace lockstep::referee {

/// The probe's Python files.
std::span<const EmbeddedFile> probe_files();

/// One start of the script. The probe's `Orders` has the same fields.
struct Start {
  Count world_size = 1;
  Count nodes = 1;
  Count seed = 0;
  std::vector<std::string> args;
  std::filesystem::path folder;  ///< Where the ranks log their passes and their output.
  Count restart = 0;
  std::optional<Count> kill_after;
  std::optional<Count> max_steps;
  Count reference_rows = 0;
  bool counts_shards = false;
};

class Launcher {
 public:
  /// Throws an InputError if the interpreter cannot be started, or the sandbox cannot be made.
  explicit Launcher(const ScriptJob& job);

  /// Each server sends one message when it is ready, or knows that it never will be.
  static constexpr Count kServers = 2;
  /// What the servers have printed, if one of them has ended.
  std::optional<std::string> last_words() const;

  /// A new, empty folder that the ranks and the referee can both write to.
  std::filesystem::path make_folder(std::string_view name);
  void remove_folders();
  /// Throws away what earlier runs wrote in the sandbox.
  void renew_layer();
  /// The files that the script has written in the sandbox since then.
  std::vector<std::string> written() const;
  /// Makes later layers able to take a change to this path. Returns false if this one was able to.
  bool prepare_change(const std::filesystem::path& path, bool is_whole_tree);

  void start_rank(const Start& start, Count rank);
  std::optional<Message> next_message(int milliseconds) const {
    return messages_.receive(milliseconds);
  }
  /// Kills the ranks and whatever they have started, and drops their unread messages.
  void kill_ranks();

 private:
  Message ask_host(std::string_view request) const;

  Descriptor messages_;
  Descriptor host_;
  std::vector<Descriptor> orders_;
  std::vector<pid_t> lasting_;  ///< The host and the servers.
  std::string working_folder_;
  int port_ = 0;
  Count folders_ = 0;
  std::vector<std::filesystem::path> writable_;
  Paths copies_;
  std::optional<InputWatcher> input_watcher_;  ///< It ends once the keeper has killed the rest.
  Keeper keeper_;
};

}  // namespace lockstep::referee
