#pragma once

#include "sim/check/checker.hpp"

namespace lockstep::check {

/// Whether the strategy's envelope shows that no order of the sources has an error or a further
/// doubt. `given` is the result for one order, and has no error.
bool bounds_prove_safe(const Job& job, const Policy& policy, const CheckResult& given);

}  // namespace lockstep::check
