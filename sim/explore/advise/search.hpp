#pragma once

#include <utility>

#include "sim/explore/advise/advise.hpp"
#include "sim/explore/advise/trial.hpp"

namespace lockstep::explore {

inline bool cheaper(const Fix& a, const Fix& b) {
  return std::pair(a.rows_wasted(), a.size) < std::pair(b.rows_wasted(), b.size);
}

/// Returns the cheapest fix of each kind, cheapest first, with `growth` not filled in. A fix that
/// only adds changes to a better one is left out.
std::vector<Fix> search_fixes(const Job& job, const check::CheckResult& result, Trial& trial);

}  // namespace lockstep::explore
