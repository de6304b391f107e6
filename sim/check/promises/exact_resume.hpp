// `exact-resume` is about restarts, so it is judged from what the simulator finds.
#pragma once

#include "sim/model/findings/judgement.hpp"
#include "sim/model/loaders/job.hpp"

namespace lockstep::check {

/// The promise covers only the `consumed` checkpoint rule with no shuffle buffer. It also excludes
/// resuming by offset when a filter or cost-based batching moves the ranks apart.
inline bool exact_resume_applies(const Job& job) {
  const bool outruns_offset =
      job.strategy().resumes == Resumes::by_offset && job.scenario().depends_on_data();
  return job.checkpoint_rule() == CheckpointRule::consumed && job.scenario().shuffle_buffer == 0 &&
         !outruns_offset;
}

/// Whether the findings of a simulated run break `exact-resume`.
inline bool breaks_exact_resume(const Job& job, const Judgement& run) {
  return exact_resume_applies(job) && (run.find(FindingId::resume_skips_rows) != nullptr ||
                                       run.find(FindingId::resume_repeats_rows) != nullptr);
}

}  // namespace lockstep::check
