#include "sim/referee/launch/host.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/referee/launch/guard.hpp"
#include "sim/referee/launch/input_watcher.hpp"
#include "sim/referee/launch/sandbox.hpp"

namespace lockstep::referee {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostFilesListed = 200;
constexpr std::string_view kStart = "start ";

void start_program(std::string request, const Descriptor& messages, const Descriptor& orders) {
  std::vector<char*> parts;
  for (std::size_t at = kStart.size(); at < request.size(); at = request.find('\0', at) + 1)
    parts.push_back(&request[at]);
  const auto first_variable = parts.begin() + 3 + std::stoi(parts[2]);
  std::vector<char*> words(parts.begin() + 3, first_variable);
  std::vector<char*> environment(first_variable, parts.end());
  words.push_back(nullptr);
  environment.push_back(nullptr);

  fs::current_path(parts[0]);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, parts[1], O_WRONLY | O_CREAT | O_APPEND,
                                   0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  const Descriptor high(orders.number() < 0 ? -1 : fcntl(orders.number(), F_DUPFD_CLOEXEC, 10));
  if (high.number() >= 0) {
    posix_spawn_file_actions_adddup2(&files, messages.number(), 3);
    posix_spawn_file_actions_adddup2(&files, high.number(), 4);
  }
  posix_spawnattr_t settings;
  posix_spawnattr_init(&settings);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&settings, &all);
  // A script that ends with `kill 0` then ends only its own processes.
  posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
  pid_t id = 0;
  const int error =
      posix_spawnp(&id, words[0], &files, &settings, words.data(), environment.data());
  posix_spawnattr_destroy(&settings);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    bad_input("cannot start the interpreter {}: {}. Name another with --python",
              in_quotes(words[0]), std::strerror(error));
  }
}

/// Throws a std::system_error if the system forbids this protection.
Descriptor protect(const ScriptJob& job, Protection protection, const fs::path& session,
                   std::optional<Sandbox>& sandbox) {
  if (protection == Protection::layer)
    sandbox.emplace(session, writable_folders(job, session), job.network);
  if (protection == Protection::guard) confine_to(session);
  std::vector<int> calls = protection == Protection::guard ? Guard::calls() : std::vector<int>();
  if (job.inputs) std::ranges::copy(InputWatcher::calls(), std::back_inserter(calls));
  Descriptor paused = calls.empty() ? Descriptor() : pause_at(calls);
  if (protection == Protection::guard) checked(paused.number(), "seccomp");
  return paused;
}

std::string answer_to(const Message& message, std::optional<Sandbox>& sandbox,
                      const Descriptor& messages) try {
  const std::string& request = message.text;
  std::vector<std::string> files;
  if (request.starts_with(kStart)) start_program(request, messages, message.attached);
  if (sandbox && request == kRenewLayer) sandbox->renew_layer();
  if (sandbox && request == kListWritten) files = sandbox->written(kMostFilesListed);
  if (sandbox && request.starts_with(kKeepCopy))
    sandbox->keep_copy_of(request.substr(kKeepCopy.size()));
  for (std::string& file : files) file = printable(file).substr(0, 500);
  return fmt::format("{}{}", kHostDone, fmt::join(files, "\n"));
} catch (const std::exception& error) {
  return error.what();
}

}  // namespace

std::string Program::request() const {
  std::vector<std::string> parts{folder, output, std::to_string(words.size())};
  parts.insert(parts.end(), words.begin(), words.end());
  for (const auto& [name, value] : environment) parts.push_back(fmt::format("{}={}", name, value));
  std::string text(kStart);
  for (const std::string& part : parts) text.append(part, 0, part.find('\0')).push_back('\0');
  return text;
}

void run_host(const ScriptJob& job, Protection protection, const fs::path& session,
              const Descriptor& requests, const Descriptor& messages) {
  std::optional<Sandbox> sandbox;
  try {
    const Descriptor paused = protect(job, protection, session, sandbox);
    requests.send({&kHostDone, 1}, paused.number());
  } catch (const std::system_error& error) {
    return requests.send(fmt::format("{}{}", kHostForbidden, error.what()));
  }
  std::signal(SIGCHLD, SIG_IGN);  // The sandbox's orphans come to this process.
  while (const auto message = requests.receive(-1))
    requests.send(answer_to(*message, sandbox, messages));
}

}  // namespace lockstep::referee
