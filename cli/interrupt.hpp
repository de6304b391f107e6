#pragma once

#include <atomic>

namespace lockstep::cli {

/// After this call, SIGINT, SIGTERM and SIGHUP only set the returned flag, so work can end cleanly.
const std::atomic<bool>& catch_interrupts();

}  // namespace lockstep::cli
