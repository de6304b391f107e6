#pragma once

#include "sim/model/findings/judgement.hpp"
#include "sim/simulate/ledger/epoch_plan.hpp"

namespace lockstep::simulate {

/// What is left after a checkpoint of keys. The fuzzer plants faulty ones.
using ResumeRule = std::function<Remainder(const Job&, std::vector<CheckpointKey>)>;

/// The rows of one epoch that surviving steps trained on, through any number of restarts, beside
/// what its checkpoints claim.
class Ledger {
 public:
  /// The batches of its pass that a rank has taken, skipped ones included.
  using Taken = std::function<Count(Count rank)>;

  Ledger(const Job& job, Count epoch, Budget& budget);

  void add_training(const Job& job, const EpochPlan& plan, const Taken& taken);

  /// Where a job resumes from a checkpoint written after `taken`, by its checkpoint rule.
  ResumePoint write_checkpoint(const Job& job, const EpochPlan& plan, const Taken& taken,
                               const ResumeRule& rule);

  /// Notes the rows that a resumed pass leaves out though they are not trained on, or has though
  /// they are.
  void audit_resume(const Job& job, const EpochPlan& resumed, Count restart);

  /// Once the epoch's last pass is added: the resume findings, which are then certain.
  void judge_resumes(const Job& job, Judgement& judgement);

  check::RowCounts count(const Job& job);

  /// The shape with the most rows to a step, whose budgets the epoch is held to.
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
