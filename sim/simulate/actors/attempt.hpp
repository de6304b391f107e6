// The actors of one life of a job, from a start to its end or a kill, and all that they share.
#pragma once

#include "sim/simulate/actors/collectives.hpp"
#include "sim/simulate/actors/faults.hpp"
#include "sim/simulate/actors/rank.hpp"
#include "sim/simulate/actors/sessions.hpp"
#include "sim/simulate/actors/worker.hpp"
#include "sim/simulate/ledger/epochs.hpp"

namespace lockstep::simulate {

/// What outlives a restart.
struct World {
  Choices& choices;
  Budget& budget;
  const Tracer& tracer;
  Faults faults;
  Sessions sessions;
  Epochs epochs;
};

struct Attempt {
  /// A time that is drawn afresh for each use.
  struct Jittered {
    Tick least = 0;
    Tick spread = 0;
  };

  /// The ranks begin at optimizer step `step`.
  Attempt(World& world, const Job& running, Tick start, Count step);

  Tick now() const { return queue.now(); }
  Tick draw(Jittered time) { return time.least + choices.up_to(time.spread); }

  // Actors are numbered: the ranks, then their workers, then the collective that is on a slow link.
  ActorId first_worker(ActorId rank) const {
    return static_cast<ActorId>(ranks.size() + rank * workers_each);
  }
  ActorId collective_actor() const { return static_cast<ActorId>(ranks.size() + workers.size()); }

  void trace(Span span, Tick start, Tick end) const;

  /// Wakes an actor after it has spent so long as `span` says.
  void spend_time(ActorId actor, const Span& span, Tick ticks);

  /// The first error ends the job.
  void crash(Finding finding, Span who);

  const Job& job;
  const Scenario& scenario;
  Choices& choices;
  Budget& budget;
  const Tracer& tracer;
  Faults& faults;
  Sessions& sessions;
  Epochs& epochs;

  // The scenario, in the form that each step needs.
  bool trains;
  bool joins;
  bool syncs_buffers;
  Count workers_each;
  Count prefetch;
  Count smallest_batch;
  Count max_steps;
  Jittered read_time;
  Jittered compute_time;

  /// The optimizer step after which the job is killed, and that of the last checkpoint by then.
  Count kill_step = -1;
  Count checkpoint_step = -1;

  std::vector<Rank> ranks;
  std::vector<Worker> workers;
  std::vector<BatchCursor> cursors;
  Collectives collectives;
  EventQueue queue;

  std::optional<Finding> crashed;
  Tick last_halt = 0;

  // Workspace.
  std::vector<Count> counts;
  std::vector<Count> more_counts;
};

}  // namespace lockstep::simulate
