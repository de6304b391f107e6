#pragma once

#include <functional>

#include "commands/command.hpp"
#include "sim/base/progress.hpp"

namespace lockstep::python {

using CatchInterrupts = decltype(commands::Host::catch_interrupts);

/// `work` runs on its own thread, while the caller releases the GIL and watches for Ctrl-C. After
/// Ctrl-C, `work` keeps running until its next progress report or the end of its budget, so it must
/// own what it uses and hold no Python object.
commands::Answer run_interruptibly(
    std::function<commands::Answer(const Progress&, const CatchInterrupts&)> work);

}  // namespace lockstep::python
