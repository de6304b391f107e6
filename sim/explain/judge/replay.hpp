// Tells a scene to the referee as the events of a live job, and asks its judge of collectives.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/explain/judge/scene.hpp"

namespace lockstep::explain {

/// What the referee says. All ranks are global, and each list is ascending.
struct Ruling {
  /// Those that failed first, and in the same way.
  std::vector<Count> failed;
  /// For each open call, the ranks that it waits for.
  std::vector<std::vector<Count>> awaited;
  /// An open call whose calls do not fit, and its ranks sorted by the call that they made.
  std::optional<std::size_t> mismatch;
  std::vector<std::vector<Count>> sides;
};

/// The referee's work grows with the square of the ranks, so ranks that are alike go as one. It
/// gives nothing if there are too many classes of rank even so.
std::optional<Ruling> ask_referee(const Scene& scene);

}  // namespace lockstep::explain
