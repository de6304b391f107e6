#pragma once

#include "sim/check/pass_summary.hpp"
#include "sim/model/loaders/job.hpp"

namespace lockstep::check {

/// Builds a PassSummary from a job's layout, and reuses its buffers from pass to pass.
class PassReader : private LayoutSink {
 public:
  explicit PassReader(Detail detail) : detail_(detail) {}

  /// Each rank stops at `limit` batches. If the loader raises, only `summary.loader` is valid.
  void read(const Job& job, Count epoch, Count limit, PassSummary& summary, Budget& budget);

 private:
  void take(Count rank, RankLayout& layout) override { add_ranks(rank, 1, layout); }
  void take_alike(Count first, Count ranks, RankLayout& layout) override {
    add_ranks(first, ranks, layout);
  }
  bool takes_alike_ranks() const override;
  void add_ranks(Count rank, Count ranks, RankLayout& layout);

  Detail detail_;

  const Job* job_ = nullptr;
  Count limit_ = kMaxCount;
  PassSummary* summary_ = nullptr;
  Coverage coverage_;
};

/// Adds the rows that the job's `checkpoint` had already consumed.
void add_consumed(const Job& job, Coverage& coverage);

}  // namespace lockstep::check
