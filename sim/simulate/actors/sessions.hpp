// Models the service that holds a read session for each source and returns its row count.
#pragma once

#include <vector>

#include "sim/model/scenario/scenario.hpp"
#include "sim/simulate/engine/event_queue.hpp"
#include "sim/simulate/engine/tracer.hpp"

namespace lockstep::simulate {

struct Attempt;

/// Sessions survive a restart.
class Sessions {
 public:
  explicit Sessions(const Scenario& scenario);

  /// Makes an actor's next request, and returns true once it has every count. Until then, call it
  /// again each time the actor wakes. `who` names the actor in traces and findings.
  bool fetch_counts(Attempt& attempt, ActorId actor, Span who);

  /// Forgets the requests in progress, when a new attempt replaces the actors.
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

  // A token bucket limits the request rate, and holds one second's worth.
  double rate_;
  double tokens_;
  Tick filled_at_ = 0;
};

}  // namespace lockstep::simulate
