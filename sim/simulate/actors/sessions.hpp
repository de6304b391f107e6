// Models the service that holds a read session for each source and returns its row count.
#pragma once

#include <optional>
#include <vector>

#include "sim/model/scenario/scenario.hpp"
#include "sim/simulate/engine/event_queue.hpp"
#include "sim/simulate/engine/tracer.hpp"

namespace lockstep::simulate {

struct Attempt;

/// As in TorchEasyRec, a restart restores the sessions of the sources that its checkpoint had
/// begun, and opens the others anew. Rank 0 renews only the sessions that it opened itself.
class Sessions {
 public:
  explicit Sessions(const Scenario& scenario);

  /// Makes an actor's next request, and returns true once it has every count. Until then, call it
  /// again each time the actor wakes. `who` names the actor in traces and findings.
  bool fetch_counts(Attempt& attempt, ActorId actor, Span who);

  /// Restores and opens sessions. The attempt crashes if one that it restores has expired.
  void begin_attempt(Attempt& attempt, Count restarts);
  void end_attempt(Tick now);

  Tick first_expiry() const { return first_expiry_; }

  /// Whether the sessions of a rank's next batch are alive. If not, the attempt crashes.
  bool can_read(Attempt& attempt, const Span& who, Count taken);

  Count requests() const { return requests_; }

 private:
  struct Fetch {
    Count source = 0;
    Count retries = 0;
  };

  /// The sessions that one attempt opened, of the sources [first, end).
  struct Opened {
    Count first = 0;
    Count end = 0;
    Tick at = 0;
    Tick expires = 0;
    bool is_restored = false;
    std::vector<Count> batches;  ///< How far each rank reads them in the resumed epoch.
  };

  bool admit(Tick now);

  std::optional<Tick> life_;
  std::optional<Tick> renewed_every_;
  std::vector<Opened> opened_;
  Tick first_expiry_ = EventQueue::kNever;

  Tick ready_at_;
  Count requests_ = 0;
  std::vector<Fetch> fetches_;

  // A token bucket limits the request rate, and holds one second's worth.
  double rate_;
  double tokens_;
  Tick filled_at_ = 0;
};

}  // namespace lockstep::simulate
