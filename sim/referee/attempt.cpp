#include "sim/referee/attempt.hpp"

#include <algorithm>
#include <csignal>
#include <thread>

#include "sim/referee/halting.hpp"
#include "sim/referee/launch/machine.hpp"
#include "sim/referee/launch/output.hpp"

namespace lockstep::referee {
namespace {

using namespace std::chrono_literals;
using Phase = RankRecord::Phase;

constexpr int kPollMilliseconds = 10;
/// A hang is reported once the blocked ranks have been found asleep so many times in a row.
constexpr int kQuietPolls = 6;
/// After a fault, the other ranks get this long to reach the places at which they will stand.
constexpr auto kGrace = 2s;
/// After this many quiet polls, a rank is taken to be in a wait that the probe cannot see.
constexpr int kPollsBeforeRelease = 100;

bool running_ranks_sleep(const AttemptRecord& record) {
  return std::ranges::all_of(record.ranks, [](const RankRecord& rank) {
    return rank.phase != Phase::running || is_asleep(rank.outer_process);
  });
}

/// A finished rank stays until the end. Letting it go makes gloo raise in a peer that waits for it.
void release_awaited_ranks(const AttemptRecord& record) {
  for (Count rank = 0; rank < std::ssize(record.ranks) && !record.spawner; ++rank) {
    for (const Count peer : record.groups.awaited(rank)) {
      if (record.ranks[rank].phase == Phase::running && record.ranks[peer].phase == Phase::finished)
        send_signal(record.ranks[peer].outer_process, SIGKILL);
    }
  }
}

void collect_stacks(const AttemptRecord& record) {
  for (const RankRecord& rank : record.ranks) {
    if (rank.phase == Phase::running) request_stack(rank.outer_process);
  }
  std::this_thread::sleep_for(200ms);
}

/// A rank that a signal kills sends no report, but its stack says where it was.
void find_places_of_deaths(Attempt& attempt) {
  for (Failure& failure : attempt.record.failures) {
    const std::vector<Frame> frames = stack_of(attempt.start.folder, failure.rank);
    const auto own = std::ranges::find(frames, true, &Frame::is_users);
    if (failure.traceback.empty() && own != frames.end()) failure.place = {own->file, own->line};
  }
}

}  // namespace

Attempt run_attempt(const Session& session, const ForkServers& servers,
                    std::span<const Launch> launches, const Start& start, const RunLimits& limits,
                    const Watching& watching) {
  const Count world_size = start.shape.world_size;
  Attempt attempt{start, AttemptRecord(world_size)};
  AttemptRecord& record = attempt.record;
  Halting halting(start, watching);
  Count started = 0;
  int quiet_polls = 0;
  Clock::time_point next_look = Clock::now();
  std::optional<Clock::time_point> grace_ends;
  while (!watching.is_enough || !watching.is_enough(record)) {
    // If the script may start its own ranks, the others start only once rank 0 looks for them.
    const bool is_a_rank =
        record.facts.signs.contains(Sign::meets) || record.ranks[0].phase == Phase::finished;
    const Count due =
        !servers.greeting().may_spawn || (is_a_rank && !record.has_spawned) ? world_size : 1;
    for (; started < due; ++started)
      servers.start_rank(launches[std::min<Count>(started, std::ssize(launches) - 1)], start,
                         started);

    if (const auto message = session.next_message(kPollMilliseconds)) {
      record.take(message->text, message->sender);
      quiet_polls = 0;
    } else {
      quiet_polls = running_ranks_sleep(record) ? quiet_polls + 1 : 0;
    }

    const Clock::time_point now = Clock::now();
    if (record.asks_shape || record.facts.signs.contains(Sign::start_over)) break;
    if (record.has_fault() && !grace_ends) grace_ends = now + kGrace;
    if (grace_ends && (now > *grace_ends || (started < world_size && !record.spawner))) break;
    const bool is_certain = record.count(Phase::running) == 0 || quiet_polls >= kQuietPolls;
    if (is_certain && record.is_at_rest() && !halting.lets_ranks_go_on(record)) break;
    if (quiet_polls == kPollsBeforeRelease) release_awaited_ranks(record);

    if (now < next_look) continue;
    next_look = now + 50ms;
    halting.watch_time(attempt);
    for (Count rank = 0; rank < world_size; ++rank) cap_output(output_of(start.folder, rank));
    attempt.cutoff =
        servers.have_ended() ? Cutoff::lost_server : limits.cutoff(record.most_steps());
    if (attempt.cutoff == Cutoff::none) continue;
    collect_stacks(record);
    break;
  }
  attempt.was_too_long &= record.was_halted();
  servers.kill_ranks();
  find_places_of_deaths(attempt);
  attempt.passes = read_passes(start.folder);
  return attempt;
}

}  // namespace lockstep::referee
