#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <optional>
#include <system_error>
#include <utility>

#include "fuzz/subjects/outside_planner.hpp"
#include "sim/base/text.hpp"

namespace lockstep::fuzz {
namespace {

using Clock = std::chrono::steady_clock;

class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot start the subject");
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close(ends_[0]);
    close_write_end();
  }

  int read_end() const { return ends_[0]; }
  int write_end() const { return ends_[1]; }

  void close_write_end() {
    if (ends_[1] >= 0) close(std::exchange(ends_[1], -1));
  }

  /// This method appends the available bytes, and returns false at the end of the stream.
  bool read_into(std::string& text) const {
    std::array<char, 1 << 16> block;
    const ssize_t size = read(read_end(), block.data(), block.size());
    if (size > 0) text.append(block.data(), size);
    return size > 0 || (size < 0 && errno == EINTR);
  }

 private:
  std::array<int, 2> ends_{};
};

/// A Child runs a shell command in its own process group. The parent keeps the read end of the
/// child's input open, so that writing to a dead child raises no SIGPIPE.
class Child {
 public:
  Child(std::string command, std::string folder) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input.read_end(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output.write_end(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, errors.write_end(), STDERR_FILENO);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    std::string shell = "sh";
    std::string flag = "-c";
    std::string in_folder = R"(cd "${1:-.}" && exec /bin/sh -c "$2" sh)";
    const std::array<char*, 7> words{shell.data(),  flag.data(),    in_folder.data(), shell.data(),
                                     folder.data(), command.data(), nullptr};
    const int error = posix_spawn(&pid_, "/bin/sh", &files, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0)
      throw std::system_error(error, std::generic_category(), "cannot start the subject");
    output.close_write_end();
    errors.close_write_end();
    fcntl(input.write_end(), F_SETFL, O_NONBLOCK);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    kill(-pid_, SIGKILL);
    while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) continue;
  }

  /// The result says how the child ended, if it has. It is not reaped, so its group id stays taken.
  std::optional<std::string> ending() const {
    siginfo_t info{};
    if (waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0)
      return std::nullopt;
    return fmt::format("{} {}",
                       info.si_code == CLD_EXITED ? "exited with status" : "was killed by signal",
                       info.si_status);
  }

  Pipe input;
  Pipe output;
  Pipe errors;

 private:
  pid_t pid_ = 0;
};

class PlannerProcess final : public OutsidePlanner {
 public:
  PlannerProcess(std::string command, double timeout_s, const std::atomic<bool>* stop,
                 std::string folder)
      : command_(std::move(command)),
        folder_(std::move(folder)),
        timeout_s_(timeout_s),
        stop_(stop) {}

  std::string ask(const std::string& scenario) override {
    if (!child_) child_.emplace(command_, folder_);
    std::string unsent = scenario + '\n';
    std::string answer;
    const auto deadline = Clock::now() + std::chrono::duration<double>(timeout_s_);
    for (std::size_t searched = 0; answer.find('\n', searched) == answer.npos;) {
      searched = answer.size();
      if (stop_ != nullptr && *stop_) {
        discard();
        throw Interrupted();
      }
      if (answer.size() > kLongestAnswer) fail("floods its output: over 16 MiB with no line break");
      if (Clock::now() > deadline)
        fail(fmt::format("gave no answer in {} s. It must flush its output after each line",
                         timeout_s_),
             true);
      if (!exchange(unsent, answer)) {
        if (const auto ending = child_->ending()) fail(*ending + " without an answer");
      }
    }
    if (answer.find('\n') + 1 != answer.size())
      fail("floods its output: it answered one scenario with several lines, the first " +
           in_quotes(answer.substr(0, answer.find('\n'))));
    answer.pop_back();
    return answer;
  }

  void discard() override {
    child_.reset();
    last_errors_.clear();
    open_ = {true, true};
  }

 private:
  static constexpr std::size_t kLongestAnswer = std::size_t{16} << 20;
  static constexpr std::size_t kErrorsKept = 2000;

  /// This method writes and reads what it can, and returns false if the poll timed out.
  bool exchange(std::string& unsent, std::string& answer) {
    if (const ssize_t sent =
            unsent.empty() ? 0 : write(child_->input.write_end(), unsent.data(), unsent.size());
        sent > 0)
      unsent.erase(0, sent);
    std::array<pollfd, 2> ends{{{open_[0] ? child_->output.read_end() : -1, POLLIN, 0},
                                {open_[1] ? child_->errors.read_end() : -1, POLLIN, 0}}};
    if (poll(ends.data(), ends.size(), open_[0] && unsent.empty() ? 50 : 1) <= 0) return false;
    if (ends[0].revents != 0) open_[0] = child_->output.read_into(answer);
    if (ends[1].revents != 0) open_[1] = child_->errors.read_into(last_errors_);
    if (last_errors_.size() > kErrorsKept) last_errors_.erase(0, last_errors_.size() - kErrorsKept);
    return true;
  }

  [[noreturn]] void fail(std::string what, bool is_slow = false) {
    const std::string_view errors = trimmed(last_errors_);
    if (!errors.empty())
      what += ". Its last line on standard error was " +
              in_quotes(errors.substr(errors.rfind('\n') + 1));
    discard();
    throw SubjectError("the subject " + what, is_slow);
  }

  std::string command_;
  std::string folder_;
  double timeout_s_;
  const std::atomic<bool>* stop_;
  std::optional<Child> child_;
  std::array<bool, 2> open_{true, true};  // The child's stdout and stderr are still open.
  std::string last_errors_;
};

}  // namespace

std::unique_ptr<OutsidePlanner> planner_process(std::string command, double timeout_s,
                                                const std::atomic<bool>* stop, std::string folder) {
  return std::make_unique<PlannerProcess>(std::move(command), timeout_s, stop, std::move(folder));
}

}  // namespace lockstep::fuzz
