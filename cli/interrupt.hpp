#pragma once

#include <atomic>

namespace lockstep::cli {

/// From now on Ctrl-C, or a request to end, only sets this flag, so that work can end in good
/// order.
const std::atomic<bool>& catch_interrupts();

}  // namespace lockstep::cli
