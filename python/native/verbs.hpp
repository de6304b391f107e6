// The verbs, with nothing of Python in them: they run without the GIL.
#pragma once

#include "python/native/answer.hpp"
#include "python/native/request.hpp"
#include "sim/observed/observation.hpp"

namespace lockstep::python {

Answer run_check(const Request& request, const Progress& progress);
Answer run_plan(const Request& request, const Progress& progress);
Answer run_simulate(const Request& request, const Progress& progress);
Answer run_ring(const Request& request, const Progress& progress);
Answer run_sweep(const Request& request, const Progress& progress);
Answer run_advise(const Request& request, const Progress& progress);
Answer run_observed(const Request& request, const Observation& seen);

}  // namespace lockstep::python
