// With shuffle_shards, a job is safe only if it is safe in every order of its sources.
#pragma once

#include "sim/check/checker.hpp"

namespace lockstep::check {

/// Replaces the unknown reason shuffled_shards in `result` with a proof or with a failing order's
/// result, if it can find either.
void judge_orders(const Job& job, const Policy& policy, CheckResult& result);

/// Returns the job with its sources in `order` and shuffling turned off.
Job in_order(const Job& job, std::span<const Count> order);

/// Maps the source numbers in the findings of an in_order job back to the original job's.
void name_given_sources(std::span<const Count> order, Judgement& judgement);

}  // namespace lockstep::check
