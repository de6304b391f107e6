#include "sim/check/shuffle_bounds.hpp"

#include "sim/check/doubts.hpp"
#include "sim/check/trainer.hpp"

namespace lockstep {
namespace {

/// The batches after which the trainer stops a rank, if that is the same in every order and epoch.
std::optional<Count> step_limit(const Job& job) {
  const Scenario& scenario = job.scenario();
  const auto& given = scenario.limit_batches;
  std::optional<Count> declared;
  if (scenario.declared_steps && scenario.declared_steps->values.size() == 1)
    declared = scenario.declared_steps->of(0);
  if (given && given->share && !declared) return std::nullopt;
  const Count limit = given ? batches_allowed(job, *given, declared) : kMaxCount;
  if (!scenario.max_steps) return limit;
  const Count stop = saturating_mul(*scenario.max_steps, scenario.grad_accum);
  if (scenario.epochs == 1) return std::min(limit, stop);
  if (scenario.endless) return stop <= limit ? std::optional(stop) : std::nullopt;

  // Whether max_steps ends the first epoch must not depend on the order.
  const std::optional<Envelope> bounds = job.envelope(limit);
  if (!bounds) return std::nullopt;
  const auto stops = [&](Count steps) {
    return scenario.updates_in(std::min(steps, limit)) >= *scenario.max_steps;
  };
  if (stops(bounds->fewest_steps)) return std::min(limit, stop);
  return stops(bounds->most_steps) ? std::nullopt : std::optional(limit);
}

/// Gathers every finding that some order within the envelope might have.
class WorstCase {
 public:
  WorstCase(const Job& job, const Envelope& bounds, Count limit, const PassSummary& given)
      : job_(job), scenario_(job.scenario()), bounds_(bounds), limit_(limit), given_(given) {}

  Judgement judge() {
    steps();
    doubts();
    batches();
    rows();
    note(FindingId::worker_skew, job_.shape().num_workers > 1, Severity::warning);
    return std::move(judgement_);
  }

 private:
  bool trains() const { return scenario_.mode == Mode::train; }
  Count fewest() const { return std::min(bounds_.fewest_steps, limit_); }
  Count most() const { return std::min(bounds_.most_steps, limit_); }
  bool all_full() const {
    return bounds_.full_steps >= most() || bounds_.smallest_batch >= job_.shape().batch_size;
  }

  void note(FindingId id, bool possible, Severity severity = Severity::error) {
    if (possible) judgement_.add(id, severity);
  }

  /// With the steps fixed, these findings are those of the order given.
  void steps() {
    if (fewest() == most()) return;
    if (!bounds_.equal_steps && scenario_.world_size > 1 && scenario_.mode != Mode::predict) {
      note(FindingId::unequal_steps, true, scenario_.joins() ? Severity::warning : Severity::error);
    }
    const bool accumulates = trains() && scenario_.grad_accum > 1 && !scenario_.flush_accum;
    note(FindingId::empty_pass, fewest() < (accumulates ? scenario_.grad_accum : 1));
    note(FindingId::accum_leftover, accumulates, Severity::warning);
    note(FindingId::wrong_length,
         scenario_.declared_steps ||
             (given_.groups().front().declared_steps && !bounds_.length_is_true));
  }

  void doubts() {
    if (fewest() == most() || scenario_.world_size == 1) return;
    PassSummary widest;
    widest.fewest_steps = fewest();
    widest.most_steps = most();
    if (may_time_out(scenario_, widest)) judgement_.doubts.insert(Doubt::slow_ranks);
    if (bounds_.equal_steps) return;
    if (scenario_.joins() && scenario_.grad_accum > 1)
      judgement_.doubts.insert(Doubt::join_with_accumulation);
    if (meets_between_epochs(scenario_) && scenario_.max_steps &&
        saturating_mul(scenario_.updates_in(most()), scenario_.epochs) >= *scenario_.max_steps) {
      judgement_.doubts.insert(Doubt::uneven_stop);
    }
  }

  void batches() {
    note(FindingId::ragged_microbatches,
         job_.pipeline() && scenario_.grad_accum > 1 && (fewest() != most() || !all_full()));
    if (!trains() || all_full()) return;
    note(FindingId::small_batch, bounds_.smallest_batch < scenario_.smallest_batch());
    note(FindingId::small_batch, bounds_.smallest_batch == 1, Severity::warning);
  }

  void rows() {
    const JobShape& shape = job_.shape();
    const Count step_rows = shape.world_size * shape.batch_size;
    const Count full_steps = all_full() ? fewest() : std::min(fewest(), bounds_.full_steps);
    PassSummary pass;
    pass.workers_drop_last = given_.workers_drop_last;
    pass.rows = {.reads = scenario_.endless ? 0 : saturating_mul(full_steps, step_rows),
                 .unread = std::min(bounds_.most_unread, job_.total_rows()),
                 .repeated = bounds_.most_repeated,
                 .first_unread = 0,
                 .first_repeated = 0};
    const bool always_cut =
        bounds_.fewest_steps > limit_ ||
        saturating_mul(limit_, step_rows) < job_.total_rows() - pass.rows.unread;
    if (!always_cut) judge_rows(job_, shape, pass, judgement_);
    if (bounds_.most_steps <= limit_) return;

    pass.limit_cut = true;
    pass.rows.unread = job_.total_rows() - std::max<Count>(pass.rows.reads - pass.rows.repeated, 0);
    judge_rows(job_, shape, pass, judgement_);
    pass.limit_missed = bounds_.fewest_steps < limit_;
    if (pass.limit_missed) judge_rows(job_, shape, pass, judgement_);
  }

  const Job& job_;
  const Scenario& scenario_;
  const Envelope& bounds_;
  Count limit_;
  const PassSummary& given_;
  Judgement judgement_;
};

}  // namespace

bool bounds_prove_safe(const Job& job, const Policy& policy, const CheckResult& given) {
  const Scenario& scenario = job.scenario();
  const std::optional<Count> limit = step_limit(job);
  std::optional<Envelope> bounds = job.envelope(limit.value_or(kMaxCount));
  if (bounds && bounds->same_in_every_order) return true;

  if (!bounds || !limit || scenario.shuffle_buffer > 1) return false;
  if (scenario.endless) {
    if (bounds->fewest_steps == 0) return false;
    bounds->fewest_steps = bounds->most_steps = bounds->full_steps = kMaxCount;
  }
  Judgement worst = WorstCase(job, *bounds, *limit, given.pass).judge();
  worst.conclude(policy);
  return worst.verdict() == Verdict::safe;
}

}  // namespace lockstep
