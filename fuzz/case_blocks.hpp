// A campaign as blocks of cases.
#pragma once

#include "fuzz/campaign.hpp"
#include "fuzz/oracles/oracle.hpp"

namespace lockstep::fuzz {

inline constexpr Count kCasesInBlock = 32;

/// What came of one case. It leaves out the scenario, which is drawn again if it failed.
struct CaseResult {
  std::uint64_t edges = 0;  ///< A bit for each edge condition that the case reached.
  Violations violations;
  std::string refusal;  ///< Why the case is not valid, if it is not.
};

/// The BlockWork::task of a campaign. Its workers give a vector of CaseResult.
struct CaseBlocks {
  FuzzGoal goal;
  Count cases = 0;

  /// The worker ends a block early once `should_stop` says so. `stop` also interrupts a subject.
  BlockWorker worker(std::function<bool()> should_stop = {},
                     const std::atomic<bool>* stop = nullptr) const;
};

}  // namespace lockstep::fuzz
