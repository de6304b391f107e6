#pragma once

#include "sim/check/pass_summary.hpp"
#include "sim/model/loaders/job.hpp"

namespace lockstep::check {

/// Sums up a pass from its layout. It keeps its workspace from one pass to the next.
class PassReader : private LayoutSink {
 public:
  /// No rank goes beyond `limit` batches. If the loader raises, the summary holds only that.
  void read(const Job& job, Count epoch, Count limit, PassSummary& summary, Budget& budget);

 private:
  void take(Count rank, RankLayout& layout) override;

  const Job* job_ = nullptr;
  Count limit_ = kMaxCount;
  PassSummary* summary_ = nullptr;
  Coverage coverage_;
};

/// Adds the rows that the job's `checkpoint` had already consumed.
void add_consumed(const Job& job, Coverage& coverage);

}  // namespace lockstep::check
