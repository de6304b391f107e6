// What the ranks' dumps show together about each one's open calls.
#pragma once

#include "sim/explain/evidence.hpp"

namespace lockstep::explain {

/// Reopens the calls that a dump shows as ended, where they cannot have ended well. Then it puts
/// first the call that holds each rank up.
void reconcile_dumps(Evidence& evidence);

}  // namespace lockstep::explain
