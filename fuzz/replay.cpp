#include "fuzz/replay.hpp"

#include "fuzz/subjects/ring_subject.hpp"
#include "fuzz/subjects/subject_oracle.hpp"

namespace lockstep::fuzz {
namespace {

constexpr Policy kReplayPolicy{.budget = 20'000'000};

void replay_answer(const Failure& failure, const explore::ResultUser& use) {
  if (failure.answer.empty()) return;
  if (failure.runner == Runner::ring) {
    const ring::Ring ring(failure.scenario);
    return use(explore::CheckedRing{ring, play_chunks(ring, failure.answer)});
  }
  if (failure.id == name_of(Promise::in_bounds)) return;  // Rows outside the data have no place.
  with_answered_job(failure.scenario, failure.answer, [&](const Job& job) {
    use(explore::CheckedJob{job, check::check_job(job, kReplayPolicy)});
  });
}

}  // namespace

explore::Replay replay_of(const FuzzGoal& goal, const Failure& failure) {
  if (failure.id == "internal-error") return [](auto&) {};  // The case would throw again.
  if (!goal.subject.empty()) return [&failure](auto& use) { replay_answer(failure, use); };
  return explore::replay_with(failure.runner, failure.scenario, kReplayPolicy, 1);
}

}  // namespace lockstep::fuzz
