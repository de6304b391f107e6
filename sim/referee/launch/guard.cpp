#include "sim/referee/launch/guard.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "sim/referee/launch/foreign_files.hpp"
#include "sim/referee/launch/machine.hpp"

namespace lockstep::referee {
namespace {

struct ChangeCall {
  int number;
  int path;       ///< Which argument that is, or -1 for a call that takes a descriptor.
  int error = 0;  ///< A change of attributes is passed over, as if it had been made.
};

constexpr int kFchmodat2 = 452;  // It is newer than the wheels' headers.
constexpr auto kChanges = std::to_array<ChangeCall>({
    {SYS_fchmod, -1},
    {SYS_fchmodat, 1},
    {kFchmodat2, 1},
    {SYS_fchown, -1},
    {SYS_fchownat, 1},
    {SYS_utimensat, 1},
    {SYS_setxattr, 0},
    {SYS_lsetxattr, 0},
    {SYS_fsetxattr, -1},
    {SYS_removexattr, 0},
    {SYS_lremovexattr, 0},
    {SYS_fremovexattr, -1},
    {SYS_truncate, 0, EACCES},
#ifdef SYS_chmod
    {SYS_chmod, 0},
    {SYS_chown, 0},
    {SYS_lchown, 0},
    {SYS_utime, 0},
    {SYS_utimes, 0},
    {SYS_futimesat, 1},
#endif
});

/// The sockets that listen on a TCP port of this machine, as /proc names them.
std::vector<std::string> listeners_on(int port) {
  std::vector<std::string> sockets;
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream lines(table);
    for (std::string line; std::getline(lines, line);) {
      std::istringstream words(line);
      std::array<std::string, 10> columns;
      for (std::string& column : columns) words >> column;
      if (columns[3] == "0A" && columns[1].ends_with(fmt::format(":{:04X}", port)))
        sockets.push_back(fmt::format("socket:[{}]", columns[9]));
    }
  }
  return sockets;
}

bool is_loopback(in_addr_t address) { return ntohl(address) >> 24 == IN_LOOPBACKNET; }

}  // namespace

std::vector<int> Guard::calls() {
  std::vector<int> numbers{SYS_socket, SYS_listen, SYS_connect, SYS_kill};
  for (const ChangeCall& change : kChanges) numbers.push_back(change.number);
  return numbers;
}

std::optional<int> Guard::rule_on(const PausedCall& call) {
  if (call.number == SYS_kill) return rule_on_signal(call);
  const auto* change = std::ranges::find(kChanges, call.number, &ChangeCall::number);
  if (change == kChanges.end()) return allows_network_ ? std::nullopt : rule_on_network(call);
  std::optional<std::filesystem::path> path = change->path < 0 ? "" : call.path(change->path);
  if (path && path->empty()) path = call.opened(0);
  std::error_code unreadable;
  const bool is_own =
      path && is_within(std::filesystem::weakly_canonical(*path, unreadable), session_);
  return is_own ? std::nullopt : std::optional(change->error);
}

std::optional<int> Guard::rule_on_network(const PausedCall& call) {
  if (call.number == SYS_connect) return rule_on_connection(call);
  if (call.number == SYS_listen) listeners_.insert(call.opened(0));
  if (call.number != SYS_socket) return std::nullopt;
  const auto family = static_cast<int>(call.arguments[0]);
  const bool is_tcp = (family == AF_INET || family == AF_INET6) &&
                      (call.arguments[1] & ~(SOCK_CLOEXEC | SOCK_NONBLOCK)) == SOCK_STREAM;
  // A datagram needs no connection, so it can be stopped only here.
  return is_tcp || family == AF_UNIX || family == AF_NETLINK ? std::nullopt
                                                             : std::optional(ENETUNREACH);
}

std::optional<int> Guard::rule_on_connection(const PausedCall& call) const {
  union {
    sockaddr_in6 v6;
    sockaddr_in v4;
  } to{};
  if (!call.read(1, std::as_writable_bytes(std::span(&to, 1)))) return ENETUNREACH;
  if (to.v4.sin_family != AF_INET && to.v4.sin_family != AF_INET6) return std::nullopt;
  const in6_addr& wide = to.v6.sin6_addr;
  const bool is_local = to.v4.sin_family == AF_INET
                            ? is_loopback(to.v4.sin_addr.s_addr)
                            : IN6_IS_ADDR_LOOPBACK(&wide) ||
                                  (IN6_IS_ADDR_V4MAPPED(&wide) && is_loopback(wide.s6_addr32[3]));
  if (!is_local) return ENETUNREACH;
  // A service on this machine, such as a tracker or a proxy, is as far out of reach as any other.
  const std::vector<std::string> sockets = listeners_on(ntohs(to.v4.sin_port));
  const auto is_own = [&](const std::string& socket) { return listeners_.contains(socket); };
  return !sockets.empty() && std::ranges::all_of(sockets, is_own) ? std::nullopt
                                                                  : std::optional(ECONNREFUSED);
}

std::optional<int> Guard::rule_on_signal(const PausedCall& call) const {
  const auto target = static_cast<pid_t>(call.arguments[0]);
  const bool is_own =
      target == 0 || std::ranges::count(running_descendants(keeper_), std::abs(target)) > 0;
  return is_own ? std::nullopt : std::optional(ESRCH);
}

}  // namespace lockstep::referee
