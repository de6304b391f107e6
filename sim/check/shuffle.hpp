// shuffle_shards: a job is safe only if every order of its sources is.
#pragma once

#include "sim/check/checker.hpp"

namespace lockstep::check {

/// Takes the result for the order given, and settles its UnknownReason::shuffled_shards where it
/// can: by a proof, or by the result of an order that fails.
void judge_orders(const Job& job, const Policy& policy, CheckResult& result);

/// The job that reads the sources at these positions one after another, unshuffled.
Job in_order(const Job& job, std::span<const Count> order);

/// Turns the sources in the findings of that job back into positions in the job as given.
void name_given_sources(std::span<const Count> order, Judgement& judgement);

}  // namespace lockstep::check
