#include "sim/simulate/actors/attempt.hpp"

namespace lockstep::simulate {
namespace {

Attempt::Jittered jittered(double mean_ms, double share) {
  const Tick spread = ticks_in(mean_ms * share / 1000);
  return {std::max<Tick>(ticks_in(mean_ms / 1000) - spread, 0), 2 * spread};
}

std::size_t count_actors(const JobShape& shape) {
  const Count workers = shape.world_size * shape.num_workers;
  Budget::hold<BatchCursor>(workers);
  return shape.world_size + workers + 1;
}

}  // namespace

Attempt::Attempt(World& world, const Job& running, Tick start, Count optimizer_step)
    : job(running),
      scenario(running.scenario()),
      loop(running.loop()),
      choices(world.choices),
      budget(world.budget),
      tracer(world.tracer),
      faults(world.faults),
      sessions(world.sessions),
      epochs(world.epochs),
      workers_each(job.shape().num_workers),
      prefetch(scenario.num_workers == 0 ? 0 : scenario.prefetch),
      smallest_batch(loop.trains ? scenario.smallest_batch() : 0),
      read_time(jittered(scenario.read_ms, 0.5)),
      compute_time(jittered(scenario.compute_ms, 0.2)),
      times_rows(scenario.compute_ms_per_row > 0),
      collectives(job.shape().world_size, std::max<Tick>(ticks_in(scenario.timeout_s), 1)),
      queue(count_actors(job.shape()), start),
      last_halt(start) {
  const Count world_size = job.shape().world_size;
  budget.spend(world_size * workers_each);
  ranks.reserve(world_size);
  workers.reserve(world_size * workers_each);
  cursors.resize(world_size * workers_each);
  for (Count rank = 0; rank < world_size; ++rank)
    ranks.emplace_back(rank, epochs.first(), optimizer_step);
  for (Count worker = 0; worker < world_size * workers_each; ++worker)
    workers.emplace_back(world_size + worker, worker / workers_each);
}

Attempt::Jittered Attempt::compute_time_of(Count rows) const {
  constexpr double kLongestMs = 1e12;
  return jittered(
      std::min(scenario.compute_ms + scenario.compute_ms_per_row * static_cast<double>(rows),
               kLongestMs),
      0.2);
}

void Attempt::trace(Span span, Tick start, Tick end) const {
  span.start = start;
  span.end = end;
  if (tracer) tracer(span);
}

void Attempt::spend_time(ActorId actor, const Span& span, Tick ticks) {
  queue.wake_after(ticks, actor);
  trace(span, now(), now() + ticks);
}

void Attempt::crash(Finding finding, Span who) {
  if (crashed) return;
  if (finding.id != FindingId::loader_error) finding.ranks.add(who.rank);
  if (loop.epochs > 1) finding.with(Fact::epoch, who.epoch);
  crashed = std::move(finding);
  who.activity = Activity::crash;
  trace(who, now(), now());
}

}  // namespace lockstep::simulate
