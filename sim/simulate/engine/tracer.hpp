#pragma once

#include <functional>

#include "sim/base/names.hpp"
#include "sim/model/loops/activity.hpp"
#include "sim/simulate/engine/time.hpp"

namespace lockstep::simulate {

struct Span {
  Activity activity = Activity::compute;
  Count rank = 0;
  Count worker = -1;  ///< -1 for the rank itself.
  Count epoch = 0;    ///< From 1.
  Count step = 0;     ///< The rank's batch in that epoch, from 1.
  Tick start = 0;
  Tick end = 0;
  bool stuck = false;  ///< The wait never ended.
};

/// Called with every span. Each actor's spans come in order.
using Tracer = std::function<void(const Span&)>;

}  // namespace lockstep::simulate
