#include "sim/referee/launch/supervisor.hpp"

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
#include <climits>
#include <vector>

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

fs::path target_of(pid_t thread, int descriptor) {
  std::error_code gone;
  return fs::read_symlink(
      fmt::format("/proc/{}/{}", thread,
                  descriptor == AT_FDCWD ? "cwd" : fmt::format("fd/{}", descriptor)),
      gone);
}

}  // namespace

bool PausedCall::read(int argument, std::span<std::byte> into) const {
  const iovec ours{into.data(), into.size()};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's.
  const iovec theirs{reinterpret_cast<void*>(arguments[argument]), into.size()};
  return process_vm_readv(thread, &ours, 1, &theirs, 1, 0) >= 0 || errno == EFAULT ||
         errno == ESRCH;
}

std::optional<fs::path> PausedCall::path(int argument) const {
  std::array<char, PATH_MAX + 1> text{};
  if (!read(argument, std::as_writable_bytes(std::span(text).first(PATH_MAX)))) return std::nullopt;
  fs::path given = text.data();
  if (given.empty() || given.is_absolute()) return given;
  const fs::path base = argument == 1 ? opened(0) : target_of(thread, AT_FDCWD);
  return base.empty() ? base : base / given;
}

fs::path PausedCall::opened(int argument) const {
  return target_of(thread, static_cast<int>(arguments[argument]));
}

Descriptor pause_at(std::span<const int> calls) {
  std::vector<sock_filter> filter{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const int call : calls) {
    filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<unsigned>(call), 0, 1));
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, kNotify));
  }
  filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return Descriptor(
      static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, kNewListener, &program)));
}

Supervisor::Supervisor(Descriptor calls, Rule rule)
    : calls_(std::move(calls)), rule_(std::move(rule)), thread_([this] { serve(); }) {}

void Supervisor::serve() const {
  pollfd ready{calls_.number(), POLLIN, 0};
  while (TEMP_FAILURE_RETRY(poll(&ready, 1, -1)) > 0 && (ready.revents & POLLIN) != 0) {
    Notice notice{};
    if (ioctl(calls_.number(), kReceive, &notice) != 0) continue;
    PausedCall call{notice.call.nr, static_cast<pid_t>(notice.process)};
    std::ranges::copy(notice.call.args, call.arguments.begin());
    const std::optional<int> error = rule_(call);
    Reply reply{.id = notice.id, .error = -error.value_or(0), .flags = error ? 0 : kContinue};
    ioctl(calls_.number(), kSend, &reply);
  }
}

}  // namespace lockstep::referee
