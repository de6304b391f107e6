#include "sim/referee/launch/session.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/referee/launch/guard.hpp"
#include "sim/referee/launch/input_watcher.hpp"
#include "sim/referee/launch/machine.hpp"
#include "sim/referee/launch/sandbox.hpp"

namespace lockstep::referee {
namespace {

namespace fs = std::filesystem;

/// probe/launchers/tools.py stands in for these.
constexpr auto kTools = names("srun", "sbatch", "scontrol", "scancel", "squeue", "sinfo", "module",
                              "ml", "nvidia-smi", "hostname");

/// Under a Guard, the folders that libraries expect to be able to write in.
constexpr auto kScratchVariables =
    names("TMPDIR", "HF_DATASETS_CACHE", "HF_MODULES_CACHE", "TRITON_CACHE_DIR",
          "TORCH_EXTENSIONS_DIR", "MPLCONFIGDIR", "WANDB_DIR", "NUMBA_CACHE_DIR");

void write_file(const fs::path& file, std::string_view text) {
  fs::create_directories(file.parent_path());
  std::ofstream stream(file);
  if (!(stream << text << std::flush)) bad_input("cannot write {}", file.native());
}

}  // namespace

Session::Session(const ScriptJob& job) : job_(job) {
  const auto no_layer = open(job.sandbox ? Protection::layer : Protection::none);
  if (const auto no_guard = no_layer ? open(Protection::guard) : std::nullopt) {
    bad_input(
        "this system forbids both sandboxes that keep the script from changing your files ({}; "
        "{}). "
        "--no-sandbox runs it without one, so that it really writes and connects",
        *no_layer, *no_guard);
  }
  write_files();
}

std::optional<std::string> Session::open(Protection protection) {
  protection_ = protection;
  keeper_.emplace();
  if (protection == Protection::layer) writable_ = writable_folders(job_, folder());
  {
    SocketPair messages;
    SocketPair host;
    keeper_->start({messages.theirs.number(), host.theirs.number()},
                   [&] { run_host(job_, protection, folder(), host.theirs, messages.theirs); });
    messages_ = std::move(messages.ours);
    host_ = std::move(host.ours);
  }
  Message ready = host_.receive(-1).value_or(Message{"-its process was killed"});
  if (ready.text.front() != kHostDone) return ready.text.substr(1);
  supervise(std::move(ready.attached));
  host_processes_ = running_descendants(keeper_->id());
  return std::nullopt;
}

void Session::supervise(Descriptor calls) {
  if (calls.number() < 0) return job_.inputs ? job_.inputs->give_up() : void();
  std::optional<InputWatcher> watcher;
  std::optional<Guard> guard;
  if (job_.inputs) watcher.emplace(job_, folder());
  if (protection_ == Protection::guard) guard.emplace(folder(), keeper_->id(), job_.network);
  supervisor_.emplace(std::move(calls), [watcher, guard](const PausedCall& call) mutable {
    if (watcher) watcher->see(call);
    return guard ? guard->rule_on(call) : std::nullopt;
  });
}

void Session::write_files() const {
  for (const EmbeddedFile& file : probe_files()) {
    write_file(folder() / "lockstep_probe" / file.name, file.text);
    if (file.name == "launchers/sitecustomize.py")
      write_file(folder() / "startup/sitecustomize.py", file.text);
  }
  // A script may change its PATH, so the tools name their interpreter in full.
  std::vector<std::string> words =
      probe_command(find_program(job_.python).value_or(job_.python), "launchers.tools", "main");
  words.insert(words.begin() + 1, "-I");
  std::ranges::transform(words, words.begin(), shell_word);
  for (const std::string_view tool : kTools) {
    write_file(folder() / "bin" / tool,
               fmt::format("#!/bin/sh\nexec {} {} \"$@\"\n", fmt::join(words, " "), tool));
    fs::permissions(folder() / "bin" / tool, fs::perms::owner_all);
  }
  for (const char* name : {"out", "tmp"}) fs::create_directory(folder() / name);
}

bool Session::suits(const ScriptJob& job) const {
  const auto settings = [](const ScriptJob& of) {
    return std::tie(of.python, of.sandbox, of.network, of.inputs);
  };
  return settings(job) == settings(job_) && !host_.peer_has_closed() &&
         (protection_ != Protection::layer || writable_folders(job, folder()) == writable_);
}

Environment Session::environment() const {
  Environment environment = users_environment();
  const fs::path interpreter = job_.python;
  const std::string own =
      interpreter.has_parent_path() ? interpreter.parent_path().native() + ":" : "";
  environment["PATH"] = fmt::format("{}/bin:{}{}", folder().native(), own, environment["PATH"]);
  if (protection_ == Protection::guard) {
    for (const std::string_view name : kScratchVariables)
      environment[std::string(name)] = folder() / "tmp";
  }
  return rehearsed(std::move(environment), job_.network);
}

std::vector<std::string> Session::probe_command(const std::string& python, std::string_view module,
                                                std::string_view function) const {
  // The first entry of the path is left for the script's own folder.
  const std::string code = fmt::format(
      "import sys\n"
      "if sys.version_info < (3, 10): sys.exit('lockstep needs Python 3.10 or later')\n"
      "session = sys.argv.pop(1)\n"
      "sys.path[:1] = [session] if sys.path[0] == '' else [session, sys.path[0]]\n"
      "from lockstep_probe.{0} import {1}\n"
      "{1}()",
      module, function);
  return {python, "-c", code, folder()};
}

std::string Session::ask_host(std::string_view request, int attached) const {
  host_.send(request, attached);
  const std::string answer = host_.receive(-1).value_or(Message{"the sandbox has gone"}).text;
  if (answer.front() != kHostDone) bad_input("{}", answer);
  return answer.substr(1);
}

fs::path Session::make_folder(std::string_view name) {
  fs::path made = folder() / "runs" / fmt::format("{}-{}", name, ++folders_);
  fs::create_directories(made);
  return made;
}

void Session::remove_folders() { remove_folder(folder() / "runs"); }

void Session::start_afresh() {
  if (std::exchange(is_fresh_, false)) return;
  ask_host(kRenewLayer);
  for (const char* name : {"out", "tmp"}) {
    remove_folder(folder() / name);
    fs::create_directory(folder() / name);
  }
}

std::vector<std::string> Session::written() const {
  const std::string lines = ask_host(kListWritten);
  if (lines.empty()) return {};
  const std::vector<std::string_view> files = split(lines, '\n');
  return {files.begin(), files.end()};
}

bool Session::prepare_change(const fs::path& path, bool is_whole_tree) {
  if (protection_ != Protection::layer || is_within(path, folder())) return false;
  const std::size_t before = copies_.size();
  for (const fs::path& needed : copies_needed(path, is_whole_tree, writable_)) {
    if (copies_.insert(needed).second) ask_host(std::string(kKeepCopy) + needed.native());
  }
  return copies_.size() > before;
}

void Session::start(const Program& program, const Descriptor& orders) const {
  ask_host(program.request(), orders.number());
}

void Session::kill_all_but(std::span<const pid_t> spared) const {
  std::vector<pid_t> lasting = host_processes_;
  lasting.insert(lasting.end(), spared.begin(), spared.end());
  kill_descendants(keeper_->id(), lasting);
  while (messages_.receive(0)) continue;
}

}  // namespace lockstep::referee
