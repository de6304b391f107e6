#include "sim/referee/attempt.hpp"

#include <algorithm>
#include <csignal>
#include <thread>

#include "sim/referee/launch/machine.hpp"
#include "sim/referee/launch/output.hpp"

namespace lockstep::referee {
namespace {

using namespace std::chrono_literals;
using Phase = RankState::Phase;

constexpr int kPollMilliseconds = 10;
/// A hang is reported once the blocked ranks have been found asleep so many times in a row.
constexpr int kQuietPolls = 6;
/// After a fault, the other ranks get this long to reach the places at which they will stand.
constexpr auto kGrace = 2s;
/// After this many quiet polls, a rank is taken to be in a wait that the probe cannot see.
constexpr int kPollsBeforeRelease = 100;

bool running_ranks_sleep(const Watch& watch) {
  return std::ranges::all_of(watch.ranks, [](const RankState& rank) {
    return rank.phase != Phase::running || is_asleep(rank.outer_process);
  });
}

/// A finished rank stays until the end. Letting it go makes gloo raise in a peer that waits for it.
void release_awaited_ranks(const Watch& watch) {
  for (Count rank = 0; rank < std::ssize(watch.ranks) && !watch.spawner; ++rank) {
    for (const Count peer : watch.groups.awaited(rank)) {
      if (watch.ranks[rank].phase == Phase::running && watch.ranks[peer].phase == Phase::finished)
        kill(watch.ranks[peer].outer_process, SIGKILL);
    }
  }
}

void collect_stacks(const Watch& watch) {
  for (const RankState& rank : watch.ranks) {
    if (rank.phase == Phase::running) request_stack(rank.outer_process);
  }
  std::this_thread::sleep_for(200ms);
}

}  // namespace

Cutoff RunLimits::cutoff(Count steps) const {
  if (progress) progress(steps, 0);
  if (interrupted != nullptr && *interrupted) return Cutoff::interrupt;
  if (Clock::now() > deadline) return Cutoff::timeout;
  return memory_is_short() ? Cutoff::memory : Cutoff::none;
}

Attempt run_attempt(Launcher& launcher, const Start& start, const RunLimits& limits, bool may_spawn,
                    const std::function<bool(const Watch&)>& is_enough) {
  Attempt attempt{start,
                  Watch(start.world_size, start.kill_after.has_value() || start.restart > 0)};
  Watch& watch = attempt.watch;
  Count started = 0;
  int quiet_polls = 0;
  Clock::time_point next_look = Clock::now();
  std::optional<Clock::time_point> grace_ends;
  while (!is_enough || !is_enough(watch)) {
    const bool is_a_rank = watch.has_met || watch.ranks[0].phase == Phase::finished;
    const Count due = !may_spawn || (is_a_rank && !watch.has_spawned) ? start.world_size : 1;
    for (; started < due; ++started) launcher.start_rank(start, started);

    if (const auto message = launcher.next_message(kPollMilliseconds)) {
      watch.take(message->text, message->sender);
      quiet_polls = 0;
    } else {
      quiet_polls = running_ranks_sleep(watch) ? quiet_polls + 1 : 0;
    }

    const Clock::time_point now = Clock::now();
    if (watch.has_fault() && !grace_ends) grace_ends = now + kGrace;
    if (grace_ends && (now > *grace_ends || (started < start.world_size && !watch.spawner))) break;
    const bool is_certain = watch.count(Phase::running) == 0 || quiet_polls >= kQuietPolls;
    if (is_certain && watch.is_at_rest()) break;
    if (quiet_polls == kPollsBeforeRelease) release_awaited_ranks(watch);

    if (now < next_look) continue;
    next_look = now + 50ms;
    for (Count rank = 0; rank < start.world_size; ++rank) cap_output(output_of(start.folder, rank));
    attempt.cutoff =
        launcher.last_words() ? Cutoff::lost_server : limits.cutoff(watch.ranks[0].steps);
    if (attempt.cutoff == Cutoff::none) continue;
    collect_stacks(watch);
    break;
  }
  launcher.kill_ranks();
  return attempt;
}

}  // namespace lockstep::referee
