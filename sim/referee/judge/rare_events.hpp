// Chooses where rare events strike, and judges what the ranks then did.
#pragma once

#include <optional>
#include <vector>

#include "sim/referee/judge/history.hpp"
#include "sim/referee/judge/weights.hpp"
#include "sim/referee/launch/orders.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

struct Trial {
  Strike strike;
  /// If that shows a fault, the first of these that does so too takes its place.
  std::vector<Strike> simpler;
};

/// The events that the job of a quiet run could react to. One that is placed is always tried.
std::vector<Trial> trials_for(const std::vector<Injection>& wanted, const Played& quiet);

/// So many of those events, each on any rank and at any batch, those of a validation too.
std::vector<Trial> drawn_trials(const std::vector<Injection>& wanted, const Played& quiet,
                                Count count, std::uint64_t seed);

/// Whether the event is past, and every rank has the counts of batches and collectives that it had
/// at that step of the quiet run.
bool is_back_in_step(const AttemptRecord& record, const AttemptRecord& quiet, const Strike& strike);

/// Gives the fault, if the event led to one. A rank that raises ends the job, which is none.
/// Weights are compared only if `readers` are given, and all are finite.
std::optional<Finding> judge_strike(const AttemptRecord& record, const Strike& strike,
                                    const std::optional<Readers>& readers);

}  // namespace lockstep::referee
