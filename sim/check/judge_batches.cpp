#include "sim/check/judge.hpp"

namespace lockstep::check {
namespace {

class BatchJudge {
 public:
  BatchJudge(const Job& job, const PassSummary& pass, const EpochPlace& place, Judgement& judgement)
      : job_(job), scenario_(job.scenario()), pass_(pass), place_(place), judgement_(judgement) {}

  void judge() {
    if (pass_.loader.stalled_ranks) stalled_loader();
    if (scenario_.mode != Mode::predict && pass_.fewest_batches != pass_.most_batches)
      unequal_steps();
    if (trains()) small_batch();
    empty_pass();
    if (job_.pipeline()) ragged_microbatches();
    wrong_length();
    if (trains() && scenario_.grad_accum > 1 && !scenario_.flush_accum) accum_leftover();
    if (!pass_.skewed_ranks.empty()) {
      judgement_.add(FindingId::worker_skew, Severity::warning)
          .with(Fact::rows, pass_.widest_gap)
          .ranks = pass_.skewed_ranks;
    }
  }

 private:
  bool trains() const { return scenario_.mode == Mode::train; }

  /// Adds one finding for all `affected` ranks, if any. `describe` fills it in from the first.
  template <class Affected, class Describe>
  void report(FindingId id, Severity severity, Affected affected, Describe describe) {
    Finding* finding = nullptr;
    for (const RankGroup& group : pass_.groups()) {
      if (!affected(group)) continue;
      if (finding == nullptr) describe(*(finding = &judgement_.add(id, severity)), group);
      finding->ranks.add(group.first, group.ranks);
    }
  }

  void stalled_loader() {
    report(
        FindingId::loader_error, Severity::error,
        [](const RankGroup& group) { return group.stalls; },
        [](Finding& finding, const RankGroup&) { finding.cause = Cause::stalls; });
  }

  /// Whether ranks with unequal batch counts still run the same collectives under `no_sync`.
  bool accumulation_hides_it() const {
    const Count updates = scenario_.optimizer_steps_in(pass_.fewest_batches);
    if (scenario_.optimizer_steps_in(pass_.most_batches) != updates) return false;
    if (scenario_.flush_accum || pass_.fewest_batches % scenario_.grad_accum != 0) return true;
    const bool extra_buffer_sync = scenario_.syncs_buffers() && place_.buffers_exposed;
    const bool extra_rebuild = updates == 1 && place_.rebuild_exposed;
    return !extra_buffer_sync && !extra_rebuild;
  }

  Cause unequal_cause() const {
    if (scenario_.joins()) return scenario_.grad_accum == 1 ? Cause::joined : Cause::join_unproven;
    const bool skips_syncs = trains() && scenario_.sync == Sync::step;
    return skips_syncs && accumulation_hides_it() ? Cause::same_collectives : Cause::plain;
  }

  void unequal_steps() {
    const Cause cause = unequal_cause();
    if (cause == Cause::join_unproven)
      judgement_.unknown_reasons.insert(UnknownReason::join_with_accumulation);
    double idle_batches = 0;
    for (const RankGroup& group : pass_.groups()) {
      idle_batches +=
          static_cast<double>(group.ranks) * static_cast<double>(pass_.most_batches - group.steps);
    }
    const RankGroup& last = pass_.groups().back();
    report(
        FindingId::unequal_steps, cause == Cause::plain ? Severity::error : Severity::warning,
        [&](const RankGroup& group) { return group.steps == pass_.fewest_batches; },
        [&](Finding& finding, const RankGroup& group) {
          finding.cause = cause;
          finding.with(Fact::step, group.steps + 1)
              .with(Fact::steps, group.steps)
              .with(Fact::most_batches, pass_.most_batches);
          finding.idle_share = idle_batches / static_cast<double>(last.first + last.ranks) /
                               static_cast<double>(pass_.most_batches);
        });
  }

  void small_batch() {
    if (pass_.smallest_batch < scenario_.smallest_batch())
      return batches_under(scenario_.smallest_batch(), Severity::error);
    if (pass_.smallest_batch == 1 && pass_.batch_size > 1) batches_under(2, Severity::warning);
  }

  void batches_under(Count rows, Severity severity) {
    Finding* finding = nullptr;
    for (const RankGroup& group : pass_.groups()) {
      Count batch = 0;
      Count small = 0;
      for (const BatchRun& run : pass_.batches(group)) {
        if (run.size < rows) {
          if (finding == nullptr) finding = &judgement_.add(FindingId::small_batch, severity);
          if (!finding->has(Fact::step) || batch + 1 < (*finding)[Fact::step])
            finding->with(Fact::step, batch + 1).with(Fact::rows, run.size);
          small += run.count;
        }
        batch += run.count;
      }
      if (small == 0) continue;
      finding->ranks.add(group.first, group.ranks);
      finding->with(Fact::batches,
                    saturating_add((*finding)[Fact::batches], saturating_mul(small, group.ranks)));
      finding->with(Fact::needs_rows, scenario_.smallest_batch());
    }
  }

  void empty_pass() {
    const Count most = pass_.most_batches;
    if (most >= scenario_.grad_accum || (most > 0 && (!trains() || scenario_.flush_accum))) return;
    const Cause cause = place_.resumed ? Cause::finished
                        : most > 0     ? Cause::no_optimizer_step
                                       : Cause::plain;
    judgement_
        .add(FindingId::empty_pass, place_.resumed ? Severity::warning : Severity::error, cause)
        .with(Fact::most_batches, most);
  }

  /// Returns the first batch (from 1) that ends a run of equal sizes mid optimizer step, or 0.
  Count ragged_at(const RankGroup& group) const {
    Count batch = 0;
    for (const BatchRun& run : pass_.batches(group)) {
      batch += run.count;
      if (batch % scenario_.grad_accum != 0) return batch;
    }
    return 0;
  }

  void ragged_microbatches() {
    report(
        FindingId::ragged_microbatches, Severity::error,
        [&](const RankGroup& group) { return ragged_at(group) != 0; },
        [&](Finding& finding, const RankGroup& group) {
          finding.with(Fact::step, ragged_at(group));
        });
  }

  void wrong_length() {
    const bool harmless = !job_.strategy().length_excuse.empty() && !scenario_.declared_steps;
    report(
        FindingId::wrong_length, harmless ? Severity::warning : Severity::error,
        [](const RankGroup& group) {
          return group.declared_steps && *group.declared_steps != group.steps;
        },
        [&](Finding& finding, const RankGroup& group) {
          if (harmless) finding.cause = Cause::unused_length;
          finding.with(Fact::steps, group.steps).with(Fact::declared_steps, *group.declared_steps);
        });
  }

  void accum_leftover() {
    const auto left_over = [&](const RankGroup& group) {
      return group.steps % scenario_.grad_accum;
    };
    report(
        FindingId::accum_leftover, Severity::warning,
        [&](const RankGroup& group) { return left_over(group) != 0; },
        [&](Finding& finding, const RankGroup& group) {
          finding.with(Fact::batches, left_over(group)).with(Fact::steps, group.steps);
        });
  }

  const Job& job_;
  const Scenario& scenario_;
  const PassSummary& pass_;
  const EpochPlace& place_;
  Judgement& judgement_;
};

}  // namespace

Finding loader_finding(const LoaderFacts& loader) {
  Finding finding(FindingId::loader_error, Severity::error);
  finding.detail = loader.error;
  return finding;
}

EpochPlace place_of(const Job& job, Count first, Count last, bool job_ends, bool stopped) {
  // With no collective between two epochs, their batches are one sequence. A job that max_steps
  // stops ends right after a sync, with no batch behind it.
  const bool fenced = job.scenario().epoch_end != EpochEnd::none;
  const bool trails_off = job_ends && !stopped;
  return {
      .rebuild_exposed = first == 0 && (fenced || (last == 0 && trails_off)),
      .buffers_exposed = fenced || trails_off,
      .resumed = first == 0 && job.checkpoint() != nullptr && job.checkpoint()->consumed_rows > 0};
}

void judge_batches(const Job& job, const PassSummary& pass, const EpochPlace& place,
                   Judgement& judgement) {
  BatchJudge(job, pass, place, judgement).judge();
}

}  // namespace lockstep::check
