#include "sim/check/judge.hpp"

namespace lockstep::check {
namespace {

class BatchJudge {
 public:
  BatchJudge(const Job& job, const PassSummary& pass, Count epoch, Count done, Judgement& judgement)
      : job_(job),
        scenario_(job.scenario()),
        loop_(job.loop()),
        pass_(pass),
        epoch_(epoch),
        done_(done),
        judgement_(judgement) {}

  void judge() {
    if (pass_.loader.stalled_ranks) stalled_loader();
    if (trains()) small_batch();
    empty_pass();
    if (job_.pipeline()) ragged_microbatches();
    wrong_length();
    if (trains() && scenario_.grad_accum > 1) accum_leftover();
    if (!pass_.skewed_ranks.empty()) {
      judgement_.add(FindingId::worker_skew, Severity::warning)
          .with(Fact::rows, pass_.widest_gap)
          .ranks = pass_.skewed_ranks;
    }
  }

 private:
  bool trains() const { return scenario_.mode == Mode::train; }

  /// Accumulation begins afresh at a resume, which may have changed its length.
  Count accumulated_after(Count batches) const {
    return std::max<Count>(batches - done_, 0) % loop_.grad_accum;
  }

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
    // A checkpoint within the epoch follows an optimizer step.
    if (done_ > 0 || pass_.fewest_batches >= loop_.grad_accum) return;
    const bool resumed =
        epoch_ == 0 && job_.checkpoint() != nullptr && job_.checkpoint()->consumed_rows > 0;
    const auto spins = [&](const RankGroup& group) {
      return !resumed && loop_.spins(group.steps, group.declared_steps);
    };
    if (std::ranges::any_of(pass_.groups(), spins)) {
      return report(FindingId::empty_pass, Severity::error, spins,
                    [](Finding& finding, const RankGroup& group) {
                      finding.with(Fact::steps, group.steps).cause = Cause::never_ends;
                    });
    }
    const auto works = [&](const RankGroup& group) {
      return (trains() ? loop_.optimizer_steps(group.steps, group.declared_steps) : group.steps) >
             0;
    };
    if (std::ranges::any_of(pass_.groups(), works)) return;
    const Count most = pass_.most_batches;
    const Cause cause = resumed    ? Cause::finished
                        : most > 0 ? Cause::no_optimizer_step
                                   : Cause::plain;
    judgement_.add(FindingId::empty_pass, resumed ? Severity::warning : Severity::error, cause)
        .with(Fact::most_batches, most);
  }

  /// Returns the first batch (from 1) that ends a run of equal sizes mid optimizer step, or 0.
  Count ragged_at(const RankGroup& group) const {
    Count batch = 0;
    for (const BatchRun& run : pass_.batches(group)) {
      batch += run.count;
      if (accumulated_after(batch) != 0) return batch;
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
          return group.declared_steps &&
                 *group.declared_steps != group.steps + group.batches_past_length;
        },
        [&](Finding& finding, const RankGroup& group) {
          if (harmless) finding.cause = Cause::unused_length;
          finding.with(Fact::steps, group.steps + group.batches_past_length)
              .with(Fact::declared_steps, *group.declared_steps);
        });
  }

  void accum_leftover() {
    const auto left_over = [&](const RankGroup& group) {
      return loop_.end_epoch(group.steps, group.declared_steps).steps
                 ? 0
                 : accumulated_after(group.steps);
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
  const Loop& loop_;
  const PassSummary& pass_;
  Count epoch_;
  Count done_;
  Judgement& judgement_;
};

}  // namespace

Finding loader_finding(std::string_view error) {
  Finding finding(FindingId::loader_error, Severity::error);
  finding.detail = error;
  return finding;
}

void judge_batches(const Job& job, const PassSummary& pass, Count epoch, Judgement& judgement,
                   Count done) {
  BatchJudge(job, pass, epoch, done, judgement).judge();
}

}  // namespace lockstep::check
