#pragma once

#include <map>

#include "sim/check/ledger/ledger.hpp"
#include "sim/model/loaders/limits.hpp"

namespace lockstep::check {

/// Totals over the closed epochs, without the work that restarts rolled back.
struct Totals {
  Judgement judgement;
  std::optional<Finding> unequal_steps;  ///< Its severity depends on how the run ends.
  std::vector<Count> steps;
  Count unread = 0;
  Count repeated = 0;
  Count most_unread = 0;  ///< This and the next are of the worst epoch.
  Count most_repeated = 0;
};

/// Provides each epoch's plan, and judges an epoch once every rank has left it. Ranks may be in
/// different epochs, and a restart may take the job back into one that was closed.
class Epochs {
 public:
  Epochs(const Job& job, std::uint64_t seed, ResumeRule rule, Budget& budget);

  /// The epoch in which the ranks begin, after a start or a restart.
  Count first() const { return resume_.epoch; }

  /// The plan stays valid until the epoch is closed.
  const EpochPlan& plan(Count epoch);
  std::shared_ptr<const EpochPlan> shared_plan(Count epoch) { return planned(epoch).plan; }

  /// The sources that the checkpoint of the latest restart had begun to read. They are the first.
  Count sources_begun() { return resumed_ledger_ ? resumed_ledger_->sources_begun(*job_) : 0; }

  /// Records that some ranks have finished `epoch` and moved on to the next.
  void leave(Count epoch, Count ranks = 1);

  /// Records that a rank reached the next restart's checkpoint after `taken` batches of `epoch`.
  void note_checkpoint(Count epoch, Count taken);

  /// Rolls back to that checkpoint and resumes as `job`, which must outlive this object.
  void restart(const Job& job, Count optimizer_step);

  /// Closes the open epochs. taken(rank, epoch) gives the batches that a rank took in an epoch.
  Totals finish(const std::function<Count(Count, Count)>& taken);

 private:
  struct Planned {
    std::shared_ptr<const EpochPlan> plan;
    std::optional<RowCounts> rows;  // Set once an epoch with this plan is judged.
  };

  void begin(Count optimizer_step);
  Planned& planned(Count epoch);
  void close(Count epoch, const Ledger::Taken& taken);
  void roll_back(Count epoch);
  void carry_over(Count epoch);
  void begin_lap();
  void judge(Count epoch, Planned& entry);
  void add_batches(const EpochPlan& plan, const Ledger::Taken& taken);

  const Job* job_;
  std::uint64_t seed_;
  ResumeRule rule_;
  bool may_renumber_;  // No finding will name rows, and every pass numbers them alike.
  Budget& budget_;

  ResumePoint resume_;
  Count resume_step_ = 0;
  std::optional<Ledger> resumed_ledger_;  // The first epoch's ledger, after a restart.
  Count restarts_ = 0;

  std::map<Count, Planned> plans_;
  std::optional<Planned> usual_;     // The plan that identical epochs share.
  std::map<Count, Count> ranks_in_;  // The number of ranks in each epoch that has any.
  Count open_ = 0;                   // The first epoch that is not closed.
  OptimizerStepsLeft updates_left_;
  Count batch_cap_ = 0;

  // The checkpoint is placed by the rank furthest behind, since ranks in `predict` may differ.
  Count marked_epoch_ = kMaxCount;
  Count marked_taken_ = 0;
  Totals totals_;
  Totals totals_at_start_;
  std::optional<Totals> totals_at_mark_;
};

}  // namespace lockstep::check
