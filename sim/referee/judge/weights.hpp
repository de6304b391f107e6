// Compares the weights that ranks hold, and the batches that partners are fed, step by step.
#pragma once

#include <span>

#include "sim/referee/record/attempt_record.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

/// For each rank, a number that is equal where ranks train on the same rows, or -1 for a rank that
/// reads none. It is empty if the rows are not known.
using Readers = std::vector<Count>;

/// For a job without a loader, by the model's first input on each rank.
Readers readers_by_inputs(const AttemptRecord& record);

/// Replicas are the weights that a wrapper's layout says are. Others are replicas if they have one
/// name and shape on ranks that read different rows, unless activations are routed to them.
void judge_weights(const AttemptRecord& record, const Readers& readers, Conclusions& conclusions);

}  // namespace lockstep::referee
