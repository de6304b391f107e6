#include "sim/referee/launch/keeper.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "sim/referee/launch/machine.hpp"

namespace lockstep::referee {
namespace {

namespace fs = std::filesystem;

void close_all_but(const std::vector<int>& kept) {
  std::vector<int> all;
  for (const auto& entry : fs::directory_iterator("/proc/self/fd"))
    all.push_back(std::stoi(entry.path().filename()));
  for (const int number : all) {
    if (number > STDERR_FILENO && std::ranges::count(kept, number) == 0) close(number);
  }
  const int nothing = open("/dev/null", O_RDWR);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, standard);
  if (nothing > STDERR_FILENO) close(nothing);
}

}  // namespace

void remove_folder(const fs::path& folder) {
  std::error_code error;
  // The script may have left folders that it cannot write to.
  for (fs::recursive_directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    if (!entry->is_symlink(error) && entry->is_directory(error))
      fs::permissions(*entry, fs::perms::owner_all, error);
  }
  fs::remove_all(folder, error);
}

Keeper::Keeper() {
  std::string name = fs::canonical(fs::temp_directory_path()) / "lockstep-XXXXXX";
  checked(mkdtemp(name.data()) != nullptr ? 0 : -1, "cannot make a temporary folder");
  folder_ = name;
}

Keeper::~Keeper() {
  shutdown(lifeline_.ours.number(), SHUT_RDWR);
  if (id_ > 0) TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
  remove_folder(folder_);
}

void Keeper::start(std::vector<int> kept, const std::function<void()>& body) {
  id_ = checked(fork(), "cannot start the script");
  if (id_ > 0) return;
  setsid();  // Ctrl-C goes to the referee alone.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  kept.push_back(lifeline_.theirs.number());
  close_all_but(kept);
  if (fork() == 0) {
    close(lifeline_.theirs.number());
    try {
      body();
    } catch (const std::exception&) {
      _exit(1);  // The referee sees its socket close.
    }
    _exit(0);
  }
  close_all_but({lifeline_.theirs.number()});
  for (const int ignored : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) std::signal(ignored, SIG_IGN);
  lifeline_.theirs.receive(-1);
  kill_descendants(getpid());
  while (wait(nullptr) > 0) continue;
  remove_folder(folder_);
  _exit(0);
}

}  // namespace lockstep::referee
