#pragma once

#include "fuzz/oracles/oracle.hpp"
#include "sim/check/promises/promise_checker.hpp"

namespace lockstep::fuzz {

void add_broken_promises(const check::PromiseResult& result, Violations& violations);

}  // namespace lockstep::fuzz
