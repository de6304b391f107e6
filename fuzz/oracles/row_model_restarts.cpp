#include "fuzz/oracles/row_model_restarts.hpp"

#include <algorithm>

#include "fuzz/oracles/row_model_loop.hpp"
#include "fuzz/oracles/row_model_pass.hpp"

namespace lockstep::fuzz {
namespace {

/// Everything that a checkpoint must bring back.
struct State {
  Count epoch = 0;
  Count optimizer_step = 0;
  Count batches = 0;  ///< Those of this epoch that each rank has trained on.
  std::vector<Count> reads;
  RestartModel totals;
};

class RestartRun {
 public:
  RestartRun(const Job& job, Count max_rows) : job_(job), budget_(saturating_mul(max_rows, 3)) {
    saved_.reads = reads_before(job, 0);
  }

  std::optional<RestartModel> run() {
    std::vector<Count> resumed_from;
    for (const std::vector<Restart> restarts = job_.scenario().restarts;
         const Restart& restart : restarts) {
      if (!is_killed_at(saved_.optimizer_step + restart.after_steps)) break;
      resumed_from.push_back(saved_.optimizer_step);
      job_.edit([&](Scenario& scenario) {
        scenario.set(Key::world_size).world_size = restart.world_size.value_or(scenario.world_size);
        scenario.num_workers = restart.num_workers.value_or(scenario.num_workers);
        scenario.batch_size = restart.batch_size.value_or(scenario.batch_size);
        if (restart.grad_accum) scenario.set(Key::global_batch).global_batch.reset();
        scenario.grad_accum = restart.grad_accum.value_or(scenario.grad_accum);
      });
    }
    if (resumed_from.size() == job_.scenario().restarts.size()) is_killed_at(kMaxCount);
    now_.totals.resumed_from = resumed_from;
    return is_covered_ ? std::optional(now_.totals) : std::nullopt;
  }

 private:
  bool skips_batches() const { return job_.checkpoint_rule() == CheckpointRule::step_count; }

  ModelPass resumed_pass() {
    PassStart from = job_.start_of(now_.epoch);
    if (skips_batches() || now_.batches == 0) return model_pass(job_, from, kMaxCount, budget_);
    std::vector<CheckpointKey> keys;
    for (Count row = 0; row < std::ssize(now_.reads); ++row) {
      if (now_.reads[row] == 0) continue;
      const Count source = job_.source_of(row);
      keys.push_back({source, row - job_.starts()[source], row - job_.starts()[source]});
      if (job_.strategy().resumes == Resumes::by_offset) from.offset = row + 1;
    }
    const Remainder remainder(job_.pass_rows(), keys);
    if (job_.strategy().resumes == Resumes::by_keys) from.remainder = &remainder;
    return model_pass(job_, from, kMaxCount, budget_);
  }

  /// Runs the job from its last checkpoint, and returns false if it ends before that optimizer
  /// step.
  bool is_killed_at(Count kill_step) {
    const Scenario& scenario = job_.scenario();
    now_ = saved_;
    now_.totals.batches_taken.resize(
        std::max<Count>(std::ssize(now_.totals.batches_taken), scenario.world_size));
    saved_ = now_;
    while (now_.optimizer_step < kill_step && now_.epoch < scenario.epochs) {
      ModelPass pass = resumed_pass();
      is_covered_ &= !pass.raises && !pass.is_uneven();
      if (!is_covered_) return false;
      for (RowModel::Rank& rank : pass.ranks) {
        const Count skipped =
            std::min(skips_batches() ? now_.batches : 0, std::ssize(rank.batches));
        rank.batches.erase(rank.batches.begin(), rank.batches.begin() + skipped);
        if (rank.declared_steps) *rank.declared_steps -= skipped;
      }
      if (train(pass, kill_step)) return true;
      if (LoopRules(scenario).gives_up(pass.ranks[0]) && now_.batches == 0) is_covered_ = false;
      close_epoch();
    }
    return now_.optimizer_step == kill_step;
  }

  bool train(const ModelPass& pass, Count kill_step) {
    const Scenario& scenario = job_.scenario();
    for (Count batch = 1; batch <= std::ssize(pass.ranks[0].batches); ++batch) {
      for (std::size_t rank = 0; rank < pass.ranks.size(); ++rank) {
        for (const Count row : pass.ranks[rank].batches[batch - 1].rows) ++now_.reads[row];
        ++now_.totals.batches_taken[rank];
      }
      ++now_.batches;
      if (!LoopRules(scenario).steps_after(pass.ranks[0], batch)) continue;
      if (++now_.optimizer_step % scenario.checkpoint_every == 0) saved_ = now_;
      if (now_.optimizer_step == kill_step) return true;
    }
    return false;
  }

  void close_epoch() {
    for (const Count times : now_.reads) {
      now_.totals.unread += times == 0 ? 1 : 0;
      now_.totals.repeated += std::max<Count>(times - 1, 0);
    }
    now_.batches = 0;
    if (++now_.epoch < job_.scenario().epochs) now_.reads = reads_before(job_, now_.epoch);
  }

  Job job_;
  Budget budget_;
  State saved_;
  State now_;
  bool is_covered_ = true;
};

}  // namespace

std::optional<RestartModel> model_restarts(const Job& job, Count max_rows) {
  constexpr KeySet kCutsPasses{Key::max_steps, Key::limit_batches, Key::declared_steps};
  const CheckpointRule rule = job.checkpoint_rule();
  if (rule != CheckpointRule::step_count && rule != CheckpointRule::consumed) return std::nullopt;
  if (!(job.scenario().given & kCutsPasses).empty() || job.total_rows() > max_rows)
    return std::nullopt;
  return RestartRun(job, max_rows).run();
}

}  // namespace lockstep::fuzz
