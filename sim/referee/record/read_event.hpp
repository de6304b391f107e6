#pragma once

#include "sim/referee/record/events.hpp"
#include "sim/referee/record/fields.hpp"

namespace lockstep::referee {

/// Throws an InputError for a message that the probe cannot have sent.
Event read_event(const Fields& message);

}  // namespace lockstep::referee
