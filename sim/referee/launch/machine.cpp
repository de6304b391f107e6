#include "sim/referee/launch/machine.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>
#include <vector>

#include "sim/base/arithmetic.hpp"
#include "sim/base/text.hpp"
#include "sim/referee/launch/descriptor.hpp"

namespace lockstep::referee {
namespace {

struct Process {
  char state = 'X';
  pid_t parent = 0;
};

Process process_of(pid_t id) {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", id)), line, '\0');
  Process process;
  // The program's name comes first, in parentheses, and may hold any character.
  std::istringstream(line.substr(line.rfind(')') + 1)) >> process.state >> process.parent;
  return process;
}

/// The number that follows `name` at the start of a line, or 0.
Count number_after(const std::string& path, std::string_view name) {
  std::ifstream file(path);
  Count number = 0;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(name)) continue;
    std::istringstream(line.substr(name.size())) >> number;
    break;
  }
  return number;
}

bool is_short(Count available, Count total) {
  return available < std::clamp<Count>(total / 20, Count{128} << 20, Count{1} << 30);
}

}  // namespace

bool send_signal(pid_t process, int signal) { return process > 0 && kill(process, signal) == 0; }

std::vector<pid_t> running_descendants(pid_t root) {
  if (root <= 0) return {};  // Every process of the machine descends from 0.
  std::multimap<pid_t, pid_t> children;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const std::string name = entry.path().filename();
    if (!is_digits(name)) continue;
    const Process process = process_of(std::stoi(name));
    // A process whose main thread has ended looks dead while its other threads are running.
    const bool has_ended = process.state == 'Z' &&
                           std::filesystem::hard_link_count(entry.path() / "task", ignored) <= 3;
    if (!has_ended) children.emplace(process.parent, std::stoi(name));
  }
  std::vector<pid_t> found{root};
  for (std::size_t next = 0; next < found.size(); ++next) {
    const auto [first, end] = children.equal_range(found[next]);
    for (auto child = first; child != end; ++child) found.push_back(child->second);
  }
  found.erase(found.begin());
  return found;
}

void kill_descendants(pid_t root, std::span<const pid_t> spared) {
  // A process may fork as it is killed, so look again until there is none.
  while (true) {
    std::vector<pid_t> left = running_descendants(root);
    std::erase_if(left, [&](pid_t id) { return std::ranges::count(spared, id) > 0; });
    if (std::ranges::count_if(left, [](pid_t id) { return send_signal(id, SIGKILL); }) == 0) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

bool is_asleep(pid_t process) {
  const char state = process_of(process).state;
  return state != 'R' && state != 'D';
}

bool memory_is_short() {
  const Count total = number_after("/proc/meminfo", "MemTotal:") << 10;
  if (total > 0 && is_short(number_after("/proc/meminfo", "MemAvailable:") << 10, total))
    return true;
  std::string line;
  std::getline(std::ifstream("/proc/self/cgroup"), line);
  if (!line.starts_with("0::")) return false;
  const std::string group = "/sys/fs/cgroup" + line.substr(3);
  const Count limit = number_after(group + "/memory.max", "");
  const std::string use = group + "/memory.stat";
  return limit > 0 &&
         is_short(limit - number_after(use, "anon ") - number_after(use, "shmem "), limit);
}

int free_port() {
  const Descriptor probe(checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* any = reinterpret_cast<sockaddr*>(&address);
  checked(bind(probe.number(), any, size), "cannot find a port on loopback");
  checked(getsockname(probe.number(), any, &size), "cannot find a port on loopback");
  return ntohs(address.sin_port);
}

}  // namespace lockstep::referee
