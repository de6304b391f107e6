#include "sim/referee/launch/input_watcher.hpp"

#include <fcntl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>

#include "sim/base/names.hpp"

namespace lockstep::referee {
namespace {

namespace fs = std::filesystem;

struct PathCall {
  int number;
  int path;            ///< Which argument that is. If it is the second, the first is its folder.
  bool opens = false;  ///< The argument after the path has the flags of `open`.
};

constexpr auto kCalls = std::to_array<PathCall>({
    {SYS_openat, 1, true},
    {SYS_newfstatat, 1},
    {SYS_statx, 1},
    {SYS_faccessat, 1},
    {SYS_execve, 0},
#ifdef SYS_open
    {SYS_open, 0, true},
    {SYS_stat, 0},
    {SYS_lstat, 0},
    {SYS_access, 0},
#endif
});

/// What these hold differs between machines and moments, and is none of the job's own.
constexpr auto kSystemFolders = names("/proc", "/sys", "/dev", "/etc", "/run");

fs::path without_dots(const fs::path& path) {
  fs::path plain;
  for (const fs::path& part : path) {
    if (part != "." && !part.empty()) plain /= part;
  }
  return plain;
}

}  // namespace

InputWatcher::InputWatcher(const ScriptJob& job, fs::path session)
    : inputs_(job.inputs), session_(std::move(session)), has_sandbox_(job.sandbox) {
  const fs::path working = fs::weakly_canonical(job.folder.empty() ? "." : job.folder);
  import_folders_ = {working};
  for (const std::string& word : job.command) {
    if (word.ends_with(".py"))
      import_folders_.insert(fs::weakly_canonical(working / word).parent_path());
  }
}

std::vector<int> InputWatcher::calls() {
  std::vector<int> numbers(kCalls.size());
  std::ranges::transform(kCalls, numbers.begin(), &PathCall::number);
  return numbers;
}

void InputWatcher::see(const PausedCall& call) const {
  const auto* kind = std::ranges::find(kCalls, call.number, &PathCall::number);
  if (kind == kCalls.end()) return;
  const auto flags = kind->opens ? call.arguments[kind->path + 1] : 0;
  const std::optional<fs::path> path = call.path(kind->path);
  if (!path) inputs_->give_up();
  if (path && !path->empty() && (flags & O_ACCMODE) != O_WRONLY)
    add(without_dots(*path), (flags & O_DIRECTORY) != 0);
}

void InputWatcher::add(const fs::path& path, bool is_listed) const {
  const auto holds_it = [&](const fs::path& folder) { return is_within(path, folder); };
  if (holds_it(session_) || std::ranges::any_of(kSystemFolders, holds_it) ||
      std::ranges::count(path, "__pycache__") > 0)
    return;
  // Without a sandbox the script really makes what it finds missing, such as its caches.
  inputs_->add(path, /*keeps_missing=*/has_sandbox_);
  // Python lists these folders whenever it imports, and logs land there. So of their names only
  // those count that end as the name of a file that was read does.
  if (is_listed && !import_folders_.contains(path)) inputs_->add(path / "*");
  if (import_folders_.contains(path.parent_path()) && path.has_extension())
    inputs_->add(path.parent_path() / ("*" + path.extension().native()));
}

}  // namespace lockstep::referee
