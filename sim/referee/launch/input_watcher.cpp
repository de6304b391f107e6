#include "sim/referee/launch/input_watcher.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "sim/base/names.hpp"

namespace lockstep::referee {
namespace {

namespace fs = std::filesystem;

// The wheels are built with headers that are older than these terms of seccomp.
constexpr unsigned kNotify = 0x7fc00000;
constexpr unsigned kNewListener = 1 << 3;
constexpr unsigned kContinue = 1;
struct Notice {
  std::uint64_t id;
  std::uint32_t process, flags;
  seccomp_data call;
};
struct Reply {
  std::uint64_t id;
  std::int64_t value;
  std::int32_t error;
  std::uint32_t flags;
};
constexpr unsigned long kReceive = _IOWR('!', 0, Notice);
constexpr unsigned long kSend = _IOWR('!', 1, Reply);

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

/// Gives nothing if the process's memory cannot be read, and an empty path if the call has none.
std::optional<fs::path> path_of(const Notice& notice, const PathCall& call) {
  std::array<char, PATH_MAX + 1> text{};
  const iovec ours{text.data(), PATH_MAX};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's.
  const iovec theirs{reinterpret_cast<void*>(notice.call.args[call.path]), PATH_MAX};
  if (process_vm_readv(static_cast<pid_t>(notice.process), &ours, 1, &theirs, 1, 0) < 0)
    return errno == EFAULT || errno == ESRCH ? std::optional(fs::path()) : std::nullopt;
  const fs::path path = text.data();
  if (path.empty() || path.is_absolute()) return path;
  const int folder = call.path == 1 ? static_cast<int>(notice.call.args[0]) : AT_FDCWD;
  std::error_code gone;
  const fs::path base =
      fs::read_symlink(fmt::format("/proc/{}/{}", notice.process,
                                   folder == AT_FDCWD ? "cwd" : fmt::format("fd/{}", folder)),
                       gone);
  return gone ? fs::path() : base / path;
}

fs::path without_dots(const fs::path& path) {
  fs::path plain;
  for (const fs::path& part : path) {
    if (part != "." && !part.empty()) plain /= part;
  }
  return plain;
}

}  // namespace

Descriptor pause_at_inputs() {
  std::vector<sock_filter> filter{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const PathCall& call : kCalls) {
    filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<unsigned>(call.number), 0, 1));
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, kNotify));
  }
  filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return Descriptor(
      static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, kNewListener, &program)));
}

InputWatcher::InputWatcher(Descriptor calls, const ScriptJob& job, fs::path session)
    : calls_(std::move(calls)),
      inputs_(job.inputs),
      session_(std::move(session)),
      has_sandbox_(job.sandbox) {
  const fs::path working = fs::weakly_canonical(job.folder.empty() ? "." : job.folder);
  import_folders_ = {working, fs::weakly_canonical(working / job.script).parent_path()};
  if (calls_.number() < 0) {
    inputs_->give_up();
  } else {
    thread_ = std::jthread([this] { serve(); });
  }
}

void InputWatcher::serve() {
  pollfd ready{calls_.number(), POLLIN, 0};
  while (TEMP_FAILURE_RETRY(poll(&ready, 1, -1)) > 0 && (ready.revents & POLLIN) != 0) {
    Notice notice{};
    if (ioctl(calls_.number(), kReceive, &notice) != 0) continue;
    const PathCall& call = *std::ranges::find(kCalls, notice.call.nr, &PathCall::number);
    const auto flags = call.opens ? notice.call.args[call.path + 1] : 0;
    const std::optional<fs::path> path = path_of(notice, call);
    if (!path) inputs_->give_up();
    if (path && !path->empty() && (flags & O_ACCMODE) != O_WRONLY)
      see(without_dots(*path), (flags & O_DIRECTORY) != 0);
    Reply reply{.id = notice.id, .flags = kContinue};
    ioctl(calls_.number(), kSend, &reply);
  }
}

void InputWatcher::see(const fs::path& path, bool is_listed) {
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
