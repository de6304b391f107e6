#pragma once

#include <utility>

#include "sim/advise/advise.hpp"
#include "sim/advise/trial.hpp"

namespace lockstep {

inline bool cheaper(const Remedy& a, const Remedy& b) {
  return std::pair(a.rows_wasted(), a.size) < std::pair(b.rows_wasted(), b.size);
}

/// The cheapest remedy of each kind, cheapest first, without those that only add to a better one.
/// Their outlook is not filled in.
std::vector<Remedy> search_remedies(const Job& job, const CheckResult& result, Trial& trial);

}  // namespace lockstep
