#pragma once

#include <functional>
#include <memory>

#include "sim/check/pass_summary.hpp"
#include "sim/model/loaders/job.hpp"
#include "sim/simulate/ledger/batch_cursor.hpp"

namespace lockstep::simulate {

/// Where a pass takes up its epoch.
struct ResumePoint {
  Count epoch = 0;
  std::shared_ptr<const Remainder> remainder;
  Count offset = 0;

  /// Batches that a rank trained on, and that `remainder` or `offset` leaves out of the pass.
  Count batches_before = 0;

  /// Batches of the pass that a rank passes over, having counted them as done.
  Count batches_skipped = 0;

  Count batches_done() const { return batches_before + batches_skipped; }
};

/// A pass as the actors need it: batches and stream positions. It keeps no rows, since a large job
/// has too many runs; for_each_stream lays the pass out again when they are wanted.
class EpochPlan {
 public:
  struct Rank {
    std::size_t first_stream = 0;
    Count streams = 0;
    Count steps = 0;  ///< Those that are skipped included.
    bool shared = false;
    bool stalls = false;
    BatchSizes listed;
  };

  /// No rank goes beyond `limit` batches of the epoch.
  EpochPlan(const Job& job, ResumePoint from, Count limit, std::uint64_t seed, Budget& budget);
  EpochPlan(const EpochPlan&) = delete;
  EpochPlan& operator=(const EpochPlan&) = delete;

  const ResumePoint& from() const { return from_; }
  const Rank& rank(Count number) const { return ranks_[number]; }
  bool raises() const { return !summary.loader.error.empty(); }

  /// How many of a rank's first `steps` batches each stream gives, or each worker loads.
  void batches_by_stream(Count number, Count steps, std::vector<Count>& batches) const;
  void batches_by_worker(Count number, Count steps, std::vector<Count>& batches) const;

  /// A cursor that has given so many batches.
  BatchCursor cursor(Count number, Count stream, Count batches) const;

  /// Calls visit(rows, cursor) for each stream, as it stands once its rank has taken steps(rank)
  /// batches.
  void for_each_stream(const std::function<Count(Count)>& steps,
                       const std::function<void(const Stream&, const BatchCursor&)>& visit) const;

  /// Of the whole epoch, with batches_before as full ones. Its rows are not counted.
  check::PassSummary summary;

 private:
  void lay_out(LayoutSink& sink) const;
  void add_rank(Count number, RankLayout& layout, Count limit, std::uint64_t seed);
  std::span<const BatchRun> replay(Count number, Count limit);

  const Job& job_;
  ResumePoint from_;
  BatchRules rules_;
  std::vector<Rank> ranks_;
  std::vector<StreamPlan> streams_;
  BatchSizes replayed_;
  BatchSizes batches_;
};

}  // namespace lockstep::simulate
