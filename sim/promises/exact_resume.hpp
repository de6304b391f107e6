// `exact-resume` is about restarts, so it is judged from what the simulator finds.
#pragma once

#include "sim/strategies/job.hpp"
#include "sim/verdict/judgement.hpp"

namespace lockstep {

/// Whether the findings of a simulated run break it. It says nothing of other checkpoint rules, or
/// of a shuffle buffer.
inline bool breaks_exact_resume(const Job& job, const Judgement& run) {
  return job.checkpoint_rule() == CheckpointRule::consumed && job.scenario().shuffle_buffer == 0 &&
         (run.find(FindingId::resume_skips_rows) != nullptr ||
          run.find(FindingId::resume_repeats_rows) != nullptr);
}

}  // namespace lockstep
