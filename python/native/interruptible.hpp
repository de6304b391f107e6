#pragma once

#include <functional>

#include "python/native/answer.hpp"
#include "sim/support/progress.hpp"

namespace lockstep::python {

/// Runs `work` on a thread of its own, while this one releases the GIL and watches for Ctrl-C.
/// Interrupted work is not waited for: it ends at its next report of progress, or with its budget.
/// It must therefore own what it uses, and hold no Python object.
Answer run_interruptibly(std::function<Answer(const Progress&)> work);

}  // namespace lockstep::python
