#include "cli/interrupt.hpp"

#include <csignal>
#include <initializer_list>

namespace lockstep::cli {

const std::atomic<bool>& catch_interrupts() {
  static std::atomic<bool> interrupted = false;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before {};
    sigaction(signal, nullptr, &before);
    const bool is_under_nohup = signal == SIGHUP && before.sa_handler == SIG_IGN;
    if (!is_under_nohup) std::signal(signal, [](int) { interrupted = true; });
  }
  return interrupted;
}

}  // namespace lockstep::cli
