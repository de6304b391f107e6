// A temporary folder and a sandbox, in which the referee starts programs.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/base/embedded.hpp"
#include "sim/referee/launch/foreign_files.hpp"
#include "sim/referee/launch/host.hpp"
#include "sim/referee/launch/keeper.hpp"
#include "sim/referee/launch/supervisor.hpp"

namespace lockstep::referee {

/// The probe's Python files.
std::span<const EmbeddedFile> probe_files();

/// However it ends, no process and no temporary file is left.
class Session {
 public:
  /// Throws an InputError if the job wants a sandbox, and the system allows none.
  explicit Session(const ScriptJob& job);

  /// Whether another job would get the same sandbox.
  bool suits(const ScriptJob& job) const;
  Protection protection() const { return protection_; }
  const std::filesystem::path& folder() const { return keeper_->folder(); }
  /// What `{out}` stands for.
  std::filesystem::path out() const { return folder() / "out"; }
  /// What the user's own environment becomes in the sandbox.
  Environment environment() const;
  /// The words that make a Python interpreter call a function of the probe.
  std::vector<std::string> probe_command(const std::string& python, std::string_view module,
                                         std::string_view function) const;

  /// A new, empty folder that the ranks and the referee can both write to.
  std::filesystem::path make_folder(std::string_view name);
  void remove_folders();
  /// Throws away what earlier runs wrote.
  void start_afresh();
  /// The files of the user's that the script has written since then.
  std::vector<std::string> written() const;
  /// Makes later layers able to take a change to this path. Returns false if this one was able to.
  bool prepare_change(const std::filesystem::path& path, bool is_whole_tree);

  /// Throws an InputError if the program cannot be started.
  void start(const Program& program, const Descriptor& orders = Descriptor()) const;
  std::optional<Message> next_message(int milliseconds) const {
    return messages_.receive(milliseconds);
  }
  /// Kills whatever the session has started, but for `spared`, and drops unread messages.
  void kill_all_but(std::span<const pid_t> spared) const;

 private:
  /// Returns why the system forbids that protection, if it does.
  std::optional<std::string> open(Protection protection);
  void supervise(Descriptor calls);
  void write_files() const;
  std::string ask_host(std::string_view request, int attached = -1) const;

  ScriptJob job_;
  Protection protection_ = Protection::none;
  Descriptor messages_;
  Descriptor host_;
  std::vector<pid_t> host_processes_;
  Count folders_ = 0;
  bool is_fresh_ = true;
  std::vector<std::filesystem::path> writable_;
  Paths copies_;
  std::optional<Supervisor> supervisor_;  ///< It ends once the keeper has killed the rest.
  std::optional<Keeper> keeper_;
};

}  // namespace lockstep::referee
