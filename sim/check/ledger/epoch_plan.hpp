#pragma once

#include <functional>
#include <memory>

#include "sim/check/ledger/batch_cursor.hpp"
#include "sim/check/pass_summary.hpp"
#include "sim/model/loaders/job.hpp"

namespace lockstep::check {

/// The point in an epoch at which a pass starts.
struct ResumePoint {
  Count epoch = 0;
  std::shared_ptr<const Remainder> remainder;
  Count offset = 0;

  /// Batches that a rank trained on, and that `remainder` or `offset` leaves out of the pass.
  Count batches_before = 0;

  /// Batches of the pass that a rank skips, because the checkpoint counts them as done.
  Count batches_skipped = 0;

  Count batches_done() const { return batches_before + batches_skipped; }
};

/// The batches and stream positions of one pass. A large job has too many runs of rows to store, so
/// for_each_stream lays the pass out again when they are needed.
class EpochPlan {
 public:
  struct Rank {
    std::size_t first_stream = 0;
    Count streams = 0;
    Count steps = 0;  ///< The rank's batches, including those skipped on resume.
    bool shared = false;
    bool stalls = false;
  };

  /// No rank goes beyond `limit` batches of the epoch.
  EpochPlan(const Job& job, ResumePoint from, Count limit, std::uint64_t seed, bool may_renumber,
            Budget& budget);
  EpochPlan(const EpochPlan&) = delete;
  EpochPlan& operator=(const EpochPlan&) = delete;

  const ResumePoint& from() const { return from_; }
  const Rank& rank(Count number) const { return ranks_[number]; }
  /// The optimizer steps that the shortest rank has still to take.
  Count fewest_optimizer_steps() const;
  /// Whether, as the plan of that epoch, this is only what a restart has left of it.
  bool is_remainder(Count epoch) const {
    return from_.batches_done() > 0 || job_.start_of(epoch).remainder != nullptr;
  }
  bool raises() const { return !summary.loader.error.empty(); }

  /// Counts how many of a rank's first `taken` batches come from each stream, or from each worker.
  void batches_by_stream(Count number, Count taken, std::vector<Count>& batches) const;
  void batches_by_worker(Count number, Count taken, std::vector<Count>& batches) const;

  /// For each rank, how many of its batches come before it has read all its rows under `row`.
  std::vector<Count> batches_below(Count row) const;

  /// Returns a cursor on a rank's stream, advanced by `batches` batches.
  BatchCursor cursor(Count number, Count stream, Count batches) const;

  /// Calls visit(stream, cursor) for each stream, with its cursor after taken(rank) batches.
  void for_each_stream(const std::function<Count(Count)>& taken,
                       const std::function<void(const Stream&, const BatchCursor&)>& visit) const;

  /// The whole epoch, with batches_before counted as full batches. `rows` is not filled in.
  PassSummary summary;

 private:
  PassStart start() const;
  void add_rank(Count number, RankLayout& layout, Count limit, std::uint64_t seed);
  std::span<const BatchRun> replay(Count number, Count limit);

  const Job& job_;
  ResumePoint from_;
  bool may_renumber_;
  BatchRules rules_;
  std::vector<Rank> ranks_;
  std::vector<StreamPlan> streams_;
  Count common_end_ = kMaxCount;  ///< Where `stop_together` ends a pass that is replayed.
  BatchSizes replayed_;
  BatchSizes batches_;
};

}  // namespace lockstep::check
