#include "cli/progress_line.hpp"

#include <unistd.h>

#include <chrono>
#include <memory>

#include "reports/messages/words.hpp"

namespace lockstep::cli {
namespace {

using Clock = std::chrono::steady_clock;

class Line {
 public:
  explicit Line(std::string noun) : noun_(std::move(noun)) {}
  Line(const Line&) = delete;
  Line& operator=(const Line&) = delete;
  ~Line() {
    if (shown_) std::fputs("\r\033[K", stderr);
  }

  void update(Count done, Count total) {
    const Clock::time_point now = Clock::now();
    if (now - last_ < std::chrono::milliseconds(250) || done == 0) return;
    last_ = now;
    shown_ = true;
    if (total < done) return fmt::print(stderr, "\r\033[K{}", reports::counted(done, noun_));
    const double share = static_cast<double>(done) / static_cast<double>(total);
    const double seconds_left =
        std::chrono::duration<double>(now - start_).count() * (1 / share - 1);
    fmt::print(stderr, "\r\033[K{} of {} ({}), {:.0f} s left", reports::number(done),
               reports::counted(total, noun_), reports::percent(share), seconds_left);
  }

 private:
  std::string noun_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_ = start_;
  bool shown_ = false;
};

}  // namespace

Progress progress_line(std::string noun) {
  if (isatty(STDERR_FILENO) == 0) return {};
  return [line = std::make_shared<Line>(std::move(noun))](Count done, Count total) {
    line->update(done, total);
  };
}

}  // namespace lockstep::cli
