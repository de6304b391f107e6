#pragma once

#include "sim/check/shuffle.hpp"
#include "sim/model/findings/orders.hpp"

namespace lockstep::check {

/// Returns the job that a judgement's counts describe, with shuffled sources fixed in one order.
inline Job judged_job(const Job& job, const Judgement& judgement) {
  const bool reordered = judgement.orders && !judgement.orders->failing.empty();
  Job judged = reordered ? in_order(job, judgement.orders->failing) : job;
  judged.edit([&](Scenario& scenario) {
    stop_shuffling(job, scenario);
    if (!reordered || !scenario.sources.empty()) return;
    // An unnamed source is named after its original position.
    for (const Count source : judgement.orders->failing)
      scenario.set(Key::sources).sources.push_back(job.source_name(source));
  });
  return judged;
}

}  // namespace lockstep::check
