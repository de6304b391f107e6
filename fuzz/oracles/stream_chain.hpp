// The simulator resumes from its own ledger, while ExactLoader resumes from what the stream planner
// says is left. This follows the planner's own account through a job's restarts.
#pragma once

#include <lockstep/core/exact_stream.hpp>
#include <string>

#include "sim/model/loaders/job.hpp"

namespace lockstep::fuzz {

using LeftAfter = std::vector<Stretch> (*)(const ExactStreamPlanner&, Count steps);

/// Says how the chain loses or repeats rows, or returns "". `planted` replaces left_after.
std::string stream_chain_fault(const Job& job, LeftAfter planted = nullptr);

}  // namespace lockstep::fuzz
