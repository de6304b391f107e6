// Compares a job that was killed and restarted with an uninterrupted run of it.
#pragma once

#include <span>

#include "sim/referee/judge/history.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

/// `starts` are the attempt that was killed first, and each restart. `expected` is of the first
/// training pass, if there is one. Sets the result's `resume`, and adds to its conclusions.
void judge_resume(const Played& uninterrupted, std::span<const Played> starts,
                  const std::optional<Expectation>& expected, ScriptResult& result);

}  // namespace lockstep::referee
