// A campaign is split into blocks of cases, which an executor runs in parallel.
#pragma once

#include "fuzz/campaign.hpp"
#include "fuzz/oracles/oracle.hpp"

namespace lockstep::fuzz {

inline constexpr Count kCasesInBlock = 32;

/// A CaseResult omits the scenario, which the campaign generates again if the case failed.
struct CaseResult {
  std::uint64_t edges = 0;  ///< Bit i is set if the case reached all_edges()[i].
  Violations violations;
  std::string refusal;  ///< This says why the case is invalid, and is empty for a valid case.
};

/// CaseBlocks is a campaign's BlockWork::task. Its workers return a vector of CaseResult.
struct CaseBlocks {
  FuzzGoal goal;
  Count cases = 0;
  Count first = 0;  ///< The earlier cases were judged by an earlier run.

  /// The worker ends a block early once `should_stop` is true. `stop` also interrupts a subject.
  BlockWorker worker(std::function<bool()> should_stop = {},
                     const std::atomic<bool>* stop = nullptr) const;
};

}  // namespace lockstep::fuzz
