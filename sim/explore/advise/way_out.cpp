#include "sim/explore/advise/way_out.hpp"

#include <algorithm>

namespace lockstep::explore {

WayOut way_out(const Job& job, const Policy& policy) {
  const Judgement checked = judge_with(Runner::check, job.scenario(), {policy.allow, policy.deny});
  if (checked.verdict() != Verdict::unknown) return {Runner::check, job.scenario()};

  // A question of timing needs events, so the job is cut to a few steps around each restart.
  Scenario shorter = job.scenario();
  constexpr Count kEvents = 2'000'000;
  const Count steps = std::clamp<Count>(
      kEvents / shorter.world_size / shorter.grad_accum / (1 + std::ssize(shorter.restarts)) / 100,
      2, 100);
  for (Restart& restart : shorter.restarts)
    restart.after_steps = std::min(restart.after_steps, steps);
  if (shorter.checkpoint_every > steps) shorter.checkpoint_every = steps;
  shorter.set(Key::max_steps).max_steps =
      std::min(shorter.max_steps.value_or(kMaxCount), steps * (1 + std::ssize(shorter.restarts)));
  return {Runner::simulate, std::move(shorter)};
}

}  // namespace lockstep::explore
