#pragma once

#include "fuzz/campaign.hpp"
#include "sim/explore/judge_with.hpp"

namespace lockstep::fuzz {

/// Plays a failure's case with the subject's answer, or with lockstep's own code if the campaign
/// had no subject. It gives no result for a case that has none to draw.
explore::Replay replay_of(const FuzzGoal& goal, const Failure& failure);

}  // namespace lockstep::fuzz
