#pragma once

#include "fuzz/campaign.hpp"
#include "python/native/answer.hpp"
#include "python/native/request.hpp"

namespace lockstep::python {

/// With `make_planner`, the request's `subject` only names it, and all work is on this thread.
Answer run_fuzz(const Request& request, const Progress& progress,
                const decltype(Hunt::make_planner)& make_planner);

inline Answer run_fuzz(const Request& request, const Progress& progress) {
  return run_fuzz(request, progress, {});
}

}  // namespace lockstep::python
