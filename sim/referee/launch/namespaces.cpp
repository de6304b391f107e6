#include "sim/referee/launch/namespaces.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <string>

#include "sim/referee/launch/descriptor.hpp"

namespace lockstep::referee {
namespace {

void write_setting(const char* path, const std::string& text) {
  const Descriptor file(checked(open(path, O_WRONLY | O_CLOEXEC), path));
  checked(write(file.number(), text.data(), text.size()), path);
}

/// A privileged user goes without a user namespace, in which other users' files would be closed.
void unshare_as_anyone(int kinds) {
  if (unshare(kinds) == 0) return;
  const uid_t user = geteuid();
  const gid_t group = getegid();
  checked(unshare(kinds | CLONE_NEWUSER), "unshare");
  write_setting("/proc/self/setgroups", "deny");
  write_setting("/proc/self/uid_map", fmt::format("{0} {0} 1", user));
  write_setting("/proc/self/gid_map", fmt::format("{0} {0} 1", group));
}

void start_loopback() {
  const Descriptor any(checked(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "socket"));
  ifreq request{.ifr_ifrn = {"lo"}};
  request.ifr_flags = IFF_UP | IFF_RUNNING;
  checked(ioctl(any.number(), SIOCSIFFLAGS, &request), "starting loopback");
}

}  // namespace

void enter_namespaces(bool keeps_network) {
  unshare_as_anyone(CLONE_NEWNS | CLONE_NEWPID | (keeps_network ? 0 : CLONE_NEWNET));
  if (!keeps_network) start_loopback();
  const pid_t first = checked(fork(), "fork");
  if (first == 0) return;
  // The new process mounts a /proc that lacks this one, so its descriptors cannot be listed there.
  constexpr long kCloseRange = 436;
  syscall(kCloseRange, STDERR_FILENO + 1, ~0U, 0);
  TEMP_FAILURE_RETRY(waitpid(first, nullptr, 0));
  _exit(0);
}

}  // namespace lockstep::referee
