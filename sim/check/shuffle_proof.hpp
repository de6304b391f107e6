#pragma once

#include "sim/check/checker.hpp"

namespace lockstep::check {

/// Whether the loader's shuffle bounds prove that no order of the sources has an error or another
/// unknown reason. `given` is the error-free result for one order.
bool bounds_prove_safe(const Job& job, const Policy& policy, const CheckResult& given);

}  // namespace lockstep::check
