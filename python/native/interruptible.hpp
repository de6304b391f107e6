#pragma once

#include <functional>

#include "commands/command.hpp"
#include "sim/base/progress.hpp"

namespace lockstep::python {

/// Runs `work` on a thread of its own, while this one releases the GIL and watches for Ctrl-C.
/// Interrupted work is not waited for: it ends at its next report of progress, or with its budget.
/// It must therefore own what it uses, and hold no Python object.
Answer run_interruptibly(std::function<commands::Answer(const Progress&)> work);

}  // namespace lockstep::python
