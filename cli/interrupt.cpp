#include "cli/interrupt.hpp"

#include <csignal>
#include <initializer_list>

namespace lockstep::cli {

const std::atomic<bool>& catch_interrupts() {
  static std::atomic<bool> interrupted = false;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    std::signal(signal, [](int) { interrupted = true; });
  return interrupted;
}

}  // namespace lockstep::cli
