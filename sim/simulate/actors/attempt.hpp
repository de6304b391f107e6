// The actors and shared state of one attempt: a job's run from a start to its end or a kill.
#pragma once

#include "sim/check/ledger/epochs.hpp"
#include "sim/simulate/actors/collectives.hpp"
#include "sim/simulate/actors/faults.hpp"
#include "sim/simulate/actors/rank.hpp"
#include "sim/simulate/actors/sessions.hpp"
#include "sim/simulate/actors/worker.hpp"

namespace lockstep::simulate {

using check::BatchCursor;
using check::EpochPlan;
using check::Epochs;
using check::Totals;

/// The state that survives a restart.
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

  /// The ranks begin with `optimizer_step` optimizer steps done.
  Attempt(World& world, const Job& running, Tick start, Count optimizer_step);

  Tick now() const { return queue.now(); }
  Tick draw(Jittered time) { return time.least + choices.up_to(time.spread); }

  /// The time that a rank takes to process a batch.
  Jittered compute_time_of(Count rows) const;

  // Actor ids run over the ranks, then their workers, then one for a delayed collective.
  ActorId first_worker(ActorId rank) const {
    return static_cast<ActorId>(ranks.size() + rank * workers_each);
  }
  ActorId collective_actor() const { return static_cast<ActorId>(ranks.size() + workers.size()); }

  void trace(Span span, Tick start, Tick end) const;

  /// Wakes an actor after `ticks`, and traces that time as `span`.
  void spend_time(ActorId actor, const Span& span, Tick ticks);

  /// Ends the job with this finding, unless it has already crashed.
  void crash(Finding finding, Span who);

  const Job& job;
  const Scenario& scenario;
  const Loop& loop;
  Choices& choices;
  Budget& budget;
  const Tracer& tracer;
  Faults& faults;
  Sessions& sessions;
  Epochs& epochs;

  // These values are derived from the scenario once, since every batch needs them.
  Count workers_each;
  Count prefetch;
  Count smallest_batch;
  Jittered read_time;
  Jittered compute_time;
  bool times_rows;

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

  // Scratch space for Rank.
  std::vector<Count> counts;
  std::vector<Count> more_counts;
};

}  // namespace lockstep::simulate
