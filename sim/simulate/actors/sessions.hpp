// The service that holds a read session for each source, and tells its row count on request.
#pragma once

#include <vector>

#include "sim/model/scenario/scenario.hpp"
#include "sim/simulate/engine/event_queue.hpp"
#include "sim/simulate/engine/tracer.hpp"

namespace lockstep::simulate {

struct Attempt;

/// It outlives restarts, which restore the same sessions.
class Sessions {
 public:
  explicit Sessions(const Scenario& scenario);

  /// An actor's next request. Call it once, and again each time that it wakes the actor, until it
  /// says that every count is in. `who` names the actor in traces and findings.
  bool fetch_counts(Attempt& attempt, ActorId actor, Span who);

  /// The actors are gone, and their fetches with them.
  void drop_clients() { fetches_.clear(); }

  Count requests() const { return requests_; }

 private:
  struct Fetch {
    Count source = 0;
    Count retries = 0;
  };

  bool admit(Tick now);

  Tick ready_at_;
  Count requests_ = 0;
  std::vector<Fetch> fetches_;

  // A bucket that fills at the rate allowed, and holds a second's worth.
  double rate_;
  double tokens_;
  Tick filled_at_ = 0;
};

}  // namespace lockstep::simulate
