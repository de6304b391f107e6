// Lists the rows that each worker reads.
#pragma once

#include "sim/check/checker.hpp"

namespace lockstep::check {

struct PlanSelection {
  std::optional<Count> rank;
  std::optional<Count> worker;
};

struct PlanResult {
  struct Reader {
    Count rank = 0;
    Count worker = 0;
    Count rows = 0;
    std::size_t end = 0;  ///< One past this reader's last entry in `intervals`.
  };

  CheckResult check;
  PlanSelection selection;

  /// The selected workers, in order of rank. Empty if there are no counts, or too many to list.
  std::vector<Reader> readers;
  std::vector<SourceRows> intervals;

  std::span<const SourceRows> intervals_of(std::size_t reader) const {
    const std::size_t begin = reader == 0 ? 0 : readers[reader - 1].end;
    return std::span(intervals).subspan(begin, readers[reader].end - begin);
  }
};

PlanResult plan(const Job& job, const PlanSelection& selection = {}, const Policy& policy = {});

}  // namespace lockstep::check
