#pragma once

#include "sim/check/ledger/epoch_plan.hpp"
#include "sim/model/findings/judgement.hpp"

namespace lockstep::check {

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

  RowCounts count(const Job& job);

  /// The job in the shape with the largest global batch, which sets the epoch's row budgets.
  const Job& largest_job() const { return *largest_job_; }

  /// One more than the last source that a trained row came from.
  Count sources_begun(const Job& job);

 private:
  void add_keys(const Job& job, const Stream& stream,
                const std::vector<BatchCursor::Piece>& consumed);

  Count epoch_;
  Budget* budget_;
  const Job* largest_job_;
  std::shared_ptr<const Renumbering> renumbering_;
  std::vector<CheckpointKey> keys_;
  Coverage trained_;
  Coverage passed_over_;
  Coverage offered_again_;
  std::optional<Count> first_skipping_restart_;
  std::optional<Count> first_repeating_restart_;
};

}  // namespace lockstep::check
