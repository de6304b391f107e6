#pragma once

#include "sim/model/findings/judgement.hpp"
#include "sim/simulate/ledger/epoch_plan.hpp"

namespace lockstep::simulate {

/// Computes the rows left after a checkpoint of keys. The fuzzer substitutes faulty rules.
using ResumeRule = std::function<Remainder(const Job&, std::vector<CheckpointKey>)>;

/// Tracks the rows that one epoch trained on across restarts, and what its checkpoints claim.
class Ledger {
 public:
  /// The batches of its pass that a rank has taken, skipped ones included.
  using Taken = std::function<Count(Count rank)>;

  Ledger(const Job& job, Count epoch, Budget& budget);

  void add_training(const Job& job, const EpochPlan& plan, const Taken& taken);

  /// Returns where the job resumes, under its checkpoint rule, from a checkpoint after `taken`.
  ResumePoint write_checkpoint(const Job& job, const EpochPlan& plan, const Taken& taken,
                               const ResumeRule& rule);

  /// Records the untrained rows that a resumed pass omits, and the trained rows that it repeats.
  void audit_resume(const Job& job, const EpochPlan& resumed, Count restart);

  /// Adds the resume findings. Call it after add_training for the epoch's last pass.
  void judge_resumes(const Job& job, Judgement& judgement);

  check::RowCounts count(const Job& job);

  /// The shape with the largest global batch, which sets the epoch's row budgets.
  const JobShape& largest_shape() const { return largest_shape_; }

 private:
  void add_keys(const Job& job, const Stream& stream,
                const std::vector<BatchCursor::Piece>& consumed);

  Count epoch_;
  Budget* budget_;
  JobShape largest_shape_;
  std::vector<CheckpointKey> keys_;
  check::Coverage trained_;
  check::Coverage passed_over_;
  check::Coverage offered_again_;
  std::optional<Count> first_skipping_restart_;
  std::optional<Count> first_repeating_restart_;
};

}  // namespace lockstep::simulate
