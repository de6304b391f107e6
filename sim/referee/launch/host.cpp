#include "sim/referee/launch/host.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <map>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/referee/launch/input_watcher.hpp"
#include "sim/referee/launch/sandbox.hpp"

namespace lockstep::referee {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostFilesListed = 200;
constexpr const char* kBootstrap =
    "import sys\n"
    "if sys.version_info < (3, 10): sys.exit('lockstep needs Python 3.10 or later')\n"
    "sys.path[:1] = [sys.argv[1]] if sys.path[0] == '' else [sys.argv[1], sys.path[0]]\n"
    "from lockstep_probe.server import serve\n"
    "serve(sys.argv[2], sys.argv[3] == 'module')";

std::vector<std::string> server_environment(const ScriptJob& job, Count server) {
  std::map<std::string, std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (const char* equals = std::strchr(*entry, '='))
      settings.emplace(std::string(*entry, equals - *entry), equals + 1);
  }
  settings.emplace("OMP_NUM_THREADS", "1");
  // Real ranks hash strings differently, so the forks of different servers do too.
  settings.emplace("PYTHONHASHSEED", std::to_string(job.seed % (1 << 30) * 2 + server + 1));
  settings["PYTHONUNBUFFERED"] = "1";
  settings["GLOO_SOCKET_IFNAME"] = "lo";
  settings["CUDA_VISIBLE_DEVICES"] = "";
  if (!job.network) {
    for (const char* name : {"HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE"}) settings[name] = "1";
    for (const char* name : {"WANDB_MODE", "COMET_MODE", "NEPTUNE_MODE"})
      settings[name] = "offline";
  }
  std::vector<std::string> entries;
  entries.reserve(settings.size());
  for (const auto& [name, value] : settings) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t word = 0; word < words.size(); ++word) pointers[word] = words[word].data();
  return pointers;
}

void start_server(const ScriptJob& job, const fs::path& session, Count server,
                  const Descriptor& messages, const Descriptor& orders) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (session / kServerOutput).c_str(),
                                   O_WRONLY | O_CREAT | O_APPEND, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&files, messages.number(), 3);
  posix_spawn_file_actions_adddup2(&files, orders.number(), 4);
  std::vector<std::string> words{job.python, "-c",       kBootstrap,
                                 session,    job.script, job.is_module ? "module" : "file"};
  std::vector<std::string> environment = server_environment(job, server);
  pid_t id = 0;
  const int error = posix_spawnp(&id, job.python.c_str(), &files, nullptr,
                                 pointers_to(words).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    bad_input("cannot start the interpreter {}: {}. Name another with --python",
              in_quotes(job.python), std::strerror(error));
  }
}

Sandbox enter_sandbox(const ScriptJob& job, const fs::path& session) {
  const fs::path working = fs::current_path();
  try {
    Sandbox sandbox(session, writable_folders(job, session), job.network);
    fs::current_path(working);
    return sandbox;
  } catch (const std::system_error& error) {
    bad_input(
        "this system forbids the sandbox that keeps the script from changing your files "
        "({}). --no-sandbox runs it without one, so that it really writes and connects",
        error.what());
  }
}

}  // namespace

void run_host(const ScriptJob& job, const fs::path& session, const Descriptor& requests,
              const Descriptor& messages, std::span<SocketPair> orders) {
  try {
    if (!job.folder.empty()) fs::current_path(job.folder);
    std::optional<Sandbox> sandbox;
    if (job.sandbox) sandbox = enter_sandbox(job, session);
    const Descriptor calls = job.inputs ? pause_at_inputs() : Descriptor();
    requests.send({&kHostDone, 1}, calls.number());
    for (std::size_t server = 0; server < orders.size(); ++server) {
      start_server(job, session, static_cast<Count>(server), messages, orders[server].theirs);
      orders[server].theirs = Descriptor();
    }
    std::signal(SIGCHLD, SIG_IGN);  // The sandbox's orphans come to this process.
    requests.send({&kHostDone, 1});
    while (const auto message = requests.receive(-1)) {
      const std::string& request = message->text;
      std::vector<std::string> files;
      if (sandbox && request == kRenewLayer) sandbox->renew_layer();
      if (sandbox && request == kListWritten) files = sandbox->written(kMostFilesListed);
      if (sandbox && request.starts_with(kKeepCopy))
        sandbox->keep_copy_of(request.substr(kKeepCopy.size()));
      for (std::string& file : files) file = printable(file).substr(0, 500);
      requests.send(fmt::format("{}{}", kHostDone, fmt::join(files, "\n")));
    }
  } catch (const std::exception& error) {
    requests.send(error.what());
  }
}

}  // namespace lockstep::referee
