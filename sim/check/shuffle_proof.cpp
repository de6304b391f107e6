#include "sim/check/shuffle_proof.hpp"

#include "sim/check/unknown_reasons.hpp"
#include "sim/model/loaders/limits.hpp"

namespace lockstep::check {
namespace {

/// Returns the trainer's batch limit for a rank, if it is the same in every order and epoch.
std::optional<Count> batch_limit(const Job& job) {
  const Scenario& scenario = job.scenario();
  const Loop& loop = job.loop();
  if (loop.stops_at_length && scenario.declared_steps) return std::nullopt;
  const auto& given = scenario.limit_batches;
  std::optional<Count> declared;
  if (scenario.declared_steps && scenario.declared_steps->values.size() == 1)
    declared = scenario.declared_steps->of(0);
  if (given && given->share && !declared) return std::nullopt;
  const Count limit = given ? batches_allowed(job, *given, declared) : kMaxCount;
  if (!scenario.max_steps) return limit;
  const Count stop = saturating_mul(*scenario.max_steps, scenario.grad_accum);
  if (loop.epochs == 1) return std::min(limit, stop);
  if (scenario.endless) return stop <= limit ? std::optional(stop) : std::nullopt;

  // Whether max_steps ends the first epoch must not depend on the order.
  const std::optional<ShuffleBounds> bounds = job.shuffle_bounds(limit);
  if (!bounds) return std::nullopt;
  const auto stops = [&](Count batches) {
    return loop.optimizer_steps(std::min(batches, limit), std::nullopt) >= loop.max_steps;
  };
  if (stops(bounds->fewest_batches)) return std::min(limit, stop);
  return stops(bounds->most_batches) ? std::nullopt : std::optional(limit);
}

/// Gathers every finding that some order within the shuffle bounds might have.
class WorstCase {
 public:
  WorstCase(const Job& job, const ShuffleBounds& bounds, Count limit, const PassSummary& given)
      : job_(job),
        scenario_(job.scenario()),
        loop_(job.loop()),
        bounds_(bounds),
        limit_(limit),
        given_(given) {}

  Judgement judge() {
    batch_counts();
    unknown_reasons();
    batches();
    rows();
    note(FindingId::worker_skew, job_.shape().num_workers > 1, Severity::warning);
    return std::move(judgement_);
  }

 private:
  bool trains() const { return scenario_.mode == Mode::train; }
  Count fewest() const { return std::min(bounds_.fewest_batches, limit_); }
  Count most() const { return std::min(bounds_.most_batches, limit_); }
  bool all_full() const {
    return bounds_.full_batches >= most() || bounds_.smallest_batch >= job_.shape().batch_size;
  }

  void note(FindingId id, bool possible, Severity severity = Severity::error) {
    if (possible) judgement_.add(id, severity);
  }

  /// Whether ranks with some unequal batch counts within the bounds could part.
  bool may_part() const {
    const bool may_stop = scenario_.max_steps && saturating_mul(ceil_div(most(), loop_.grad_accum),
                                                                loop_.epochs) >= loop_.max_steps;
    const bool ends_in_collective = loop_.meets_after_epochs();
    if (loop_.joins) return may_stop && (ends_in_collective || loop_.epochs > 1);
    if (!trains() && !loop_.meets_on_every_batch())
      return (fewest() == 0 && (loop_.meets_on_first_batch() || !loop_.after_batches.empty())) ||
             (may_stop && ends_in_collective);
    return !loop_.ignores_epoch_ends() || fewest() == 0 || has_length();
  }
  bool has_length() const { return given_.groups().front().declared_steps.has_value(); }

  /// If the batch count is fixed, the given order has already shown these findings.
  void batch_counts() {
    if (fewest() == most()) return;
    if (!bounds_.equal_steps && scenario_.world_size > 1) {
      note(FindingId::unequal_steps, may_part() || scenario_.mode != Mode::predict,
           may_part() ? Severity::error : Severity::warning);
    }
    const bool accumulates =
        trains() && loop_.grad_accum > 1 &&
        !loop_.end_epoch(1, has_length() ? std::optional<Count>(1) : std::nullopt).steps;
    note(FindingId::empty_pass, fewest() < (accumulates ? loop_.grad_accum : 1));
    note(FindingId::accum_leftover, accumulates, Severity::warning);
    note(FindingId::wrong_length,
         scenario_.declared_steps || (has_length() && !bounds_.length_is_true));
  }

  void unknown_reasons() {
    if (fewest() == most() || scenario_.world_size == 1) return;
    PassSummary widest;
    widest.fewest_batches = fewest();
    widest.most_batches = most();
    if (may_time_out(job_, widest)) judgement_.unknown_reasons.insert(UnknownReason::slow_ranks);
    if (!bounds_.equal_steps && loop_.joins && loop_.grad_accum > 1)
      judgement_.unknown_reasons.insert(UnknownReason::join_with_accumulation);
  }

  void batches() {
    note(FindingId::ragged_microbatches,
         job_.pipeline() && scenario_.grad_accum > 1 && (fewest() != most() || !all_full()));
    note(FindingId::collective_mismatch,
         loop_.each_batch.contains(Activity::gather) && scenario_.world_size > 1 && !all_full());
    if (!trains() || all_full()) return;
    note(FindingId::small_batch, bounds_.smallest_batch < scenario_.smallest_batch());
    note(FindingId::small_batch, bounds_.smallest_batch == 1, Severity::warning);
  }

  void rows() {
    const JobShape& shape = job_.shape();
    const Count global_batch = shape.world_size * shape.batch_size;
    const Count full_batches = all_full() ? fewest() : std::min(fewest(), bounds_.full_batches);
    PassSummary pass;
    pass.workers_drop_last = given_.workers_drop_last;
    pass.rows = {.reads = scenario_.endless ? 0 : saturating_mul(full_batches, global_batch),
                 .unread = std::min(bounds_.most_unread, job_.total_rows()),
                 .repeated = bounds_.most_repeated,
                 .first_unread = 0,
                 .first_repeated = 0};
    const bool always_cut =
        bounds_.fewest_batches > limit_ ||
        saturating_mul(limit_, global_batch) < job_.total_rows() - pass.rows.unread;
    if (!always_cut) judge_rows(job_, shape, pass, judgement_);
    if (bounds_.most_batches <= limit_) return;

    pass.limit.cut = true;
    pass.rows.unread = job_.total_rows() - std::max<Count>(pass.rows.reads - pass.rows.repeated, 0);
    judge_rows(job_, shape, pass, judgement_);
    pass.limit.missed = bounds_.fewest_batches < limit_;
    if (pass.limit.missed) judge_rows(job_, shape, pass, judgement_);
  }

  const Job& job_;
  const Scenario& scenario_;
  const Loop& loop_;
  const ShuffleBounds& bounds_;
  Count limit_;
  const PassSummary& given_;
  Judgement judgement_;
};

}  // namespace

bool bounds_prove_safe(const Job& job, const Policy& policy, const CheckResult& given) {
  const Scenario& scenario = job.scenario();
  if (!scenario.restarts.empty() && !resumes_in_place(job)) return false;
  const std::optional<Count> limit = batch_limit(job);
  std::optional<ShuffleBounds> bounds = job.shuffle_bounds(limit.value_or(kMaxCount));
  if (bounds && bounds->same_in_every_order) return true;

  if (!bounds || !limit || scenario.shuffle_buffer > 1 || job.stops_together()) return false;
  if (scenario.endless) {
    if (bounds->fewest_batches == 0) return false;
    bounds->fewest_batches = bounds->most_batches = bounds->full_batches = kMaxCount;
  }
  Judgement worst = WorstCase(job, *bounds, *limit, given.pass).judge();
  worst.conclude(policy);
  return worst.verdict() == Verdict::safe;
}

}  // namespace lockstep::check
