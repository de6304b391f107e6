#pragma once

#include "fuzz/oracles/oracle.hpp"
#include "sim/promises/promise_checker.hpp"

namespace lockstep {

void add_broken_promises(const PromiseResult& result, Violations& violations);

}  // namespace lockstep
