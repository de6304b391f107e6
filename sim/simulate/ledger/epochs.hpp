#pragma once

#include <map>

#include "sim/model/loops/limits.hpp"
#include "sim/simulate/ledger/ledger.hpp"

namespace lockstep::simulate {

/// The sum of the epochs that are closed, over the history that survives restarts.
struct Totals {
  Judgement judgement;
  std::vector<Count> steps;
  Count unread = 0;
  Count repeated = 0;
};

/// Hands out each epoch's plan, and judges an epoch once every rank has left it. Ranks may be in
/// different epochs, and a restart may take the job back into one that was closed.
class Epochs {
 public:
  Epochs(const Job& job, std::uint64_t seed, ResumeRule rule, Budget& budget);

  /// The epoch in which the ranks begin, after a start or a restart.
  Count first() const { return resume_.epoch; }

  /// It lasts until the epoch is closed.
  const EpochPlan& plan(Count epoch);

  /// A rank has finished an epoch, and is now in the next.
  void leave(Count epoch);

  /// A rank has reached the step of the checkpoint that the next restart will load, with so many
  /// batches of that epoch's pass taken.
  void note_checkpoint(Count epoch, Count taken);

  /// Rolls back to that checkpoint, at optimizer step `step`, and resumes as `job`, which must
  /// last.
  void restart(const Job& job, Count step);

  /// Closes the epochs that are still open. taken(rank, epoch) is how far a rank came in one.
  Totals finish(const std::function<Count(Count, Count)>& taken);

 private:
  struct Planned {
    std::shared_ptr<const EpochPlan> plan;
    std::optional<check::RowCounts> rows;  // Once an epoch of this plan has been judged.
  };

  void begin(Count step);
  Planned& planned(Count epoch);
  void close(Count epoch, const Ledger::Taken& taken);
  void roll_back(Count epoch);
  void carry_over(Count epoch);
  void begin_lap();
  void judge(Count epoch, Planned& entry);
  void add_steps(const EpochPlan& plan, const Ledger::Taken& taken);

  const Job* job_;
  std::uint64_t seed_;
  ResumeRule rule_;
  Budget& budget_;

  ResumePoint resume_;
  Count resume_step_ = 0;
  std::optional<Ledger> resumed_ledger_;  // Of the first epoch, if a restart fell in it.
  Count restarts_ = 0;

  std::map<Count, Planned> plans_;
  std::optional<Planned> usual_;     // For every epoch that is like the others.
  std::map<Count, Count> ranks_in_;  // Each epoch that has ranks, and how many.
  Count open_ = 0;                   // The first epoch that is not closed.
  OptimizerStepsLeft updates_left_;
  Count batch_cap_ = 0;

  // The checkpoint stands where the hindmost rank reached its step: in `predict` they need not
  // agree.
  Count marked_epoch_ = kMaxCount;
  Count marked_taken_ = 0;
  Totals totals_;
  Totals totals_at_start_;
  std::optional<Totals> totals_at_mark_;
};

}  // namespace lockstep::simulate
