#pragma once

#include <utility>

#include "sim/explore/advise/advise.hpp"
#include "sim/explore/advise/trial.hpp"

namespace lockstep::explore {

inline bool cheaper(const Fix& a, const Fix& b) {
  return std::pair(a.rows_wasted(), a.size) < std::pair(b.rows_wasted(), b.size);
}

/// The cheapest remedy of each kind, cheapest first, without those that only add to a better one.
/// Their outlook is not filled in.
std::vector<Fix> search_fixes(const Job& job, const check::CheckResult& result, Trial& trial);

}  // namespace lockstep::explore
