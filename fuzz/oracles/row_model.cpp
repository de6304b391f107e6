#include "fuzz/oracles/row_model.hpp"

#include <iterator>

#include "fuzz/oracles/row_model_loop.hpp"
#include "fuzz/oracles/row_model_pass.hpp"

namespace lockstep::fuzz {
namespace {

/// How often rows were read in one epoch, with those that a checkpoint had consumed.
struct Tally {
  Tally(const Job& job, const ModelPass& pass, Count epoch) {
    const std::vector<Count> before = reads_before(job, epoch);
    for (std::size_t row = 0; row < before.size(); ++row) {
      const Count times = before[row] + pass.reads[row];
      reads += pass.reads[row];
      unread += times == 0 ? 1 : 0;
      repeated += times > 1 ? times - 1 : 0;
      max_reads = std::max(max_reads, times);
    }
  }

  Count reads = 0;
  Count unread = 0;
  Count repeated = 0;
  Count max_reads = 0;
};

class ModelJudge {
 public:
  ModelJudge(const Job& job, RowModel& model)
      : job_(job), scenario_(job.scenario()), rules_(scenario_), model_(model) {}

  void note(FindingId id, bool found, bool is_error) {
    if (!found) return;
    Severity& severity = model_.findings[id];
    severity = std::max(severity, is_error ? Severity::error : Severity::warning);
  }

  void judge_batches(const ModelPass& epoch, bool resumed) {
    const bool trains = scenario_.mode == Mode::train;
    const Count accumulation = scenario_.grad_accum;
    bool any_work = false;
    for (const RowModel::Rank& rank : epoch.ranks) {
      const Count batches = std::ssize(rank.batches);
      for (Count index = 0; index < batches; ++index) {
        const Count size = std::ssize(rank.batches[index].rows);
        const bool breaks_model = size < scenario_.needs_rows ||
                                  (scenario_.batch_norm && size < 2 &&
                                   (!scenario_.sync_batch_norm || scenario_.world_size == 1));
        note(FindingId::small_batch,
             trains && (breaks_model || (size == 1 && epoch.full_batch > 1)), breaks_model);
        const Count leader = std::ssize(rank.batches[index - index % accumulation].rows);
        note(FindingId::ragged_microbatches,
             job_.pipeline() && (size != leader || batches % accumulation != 0), true);
        any_work |= !trains || rules_.steps_after(rank, index + 1);
      }
      note(FindingId::accum_leftover, trains && batches > 0 && !rules_.steps_after(rank, batches),
           false);
      note(FindingId::empty_pass, !resumed && rules_.spins(rank), true);
      note(FindingId::wrong_length,
           rank.declared_steps.value_or(batches) != batches || rank.outruns_length,
           scenario_.declared_steps || job_.strategy().length_excuse.empty());
    }
    note(FindingId::empty_pass, !any_work, !resumed);
    note(FindingId::loader_error, epoch.stalls, true);
    note(FindingId::worker_skew, epoch.skewed, false);
  }

  void judge_rows(const ModelPass& epoch, const Tally& tally) {
    const auto [reads, unread, repeated, max_reads] = tally;
    if (job_.draws_at_random()) return judge_worst_draw(unread, repeated, reads);
    const bool limited = scenario_.mode != Mode::predict && epoch.some_cut && epoch.all_reach_limit;
    note(FindingId::unread_rows, unread > 0, !may_lose(unread, limited, epoch.workers_drop));
    note(FindingId::repeated_rows, repeated > 0,
         !may_repeat(repeated, limited ? reads : job_.total_rows()));
  }

 private:
  /// With random draws, a stated row budget is broken only if even the best draw exceeds it.
  void judge_worst_draw(Count unread, Count repeated, Count reads) {
    const auto breaks = [&](Count certain, std::optional<Count> budget) {
      return budget ? !scenario_.endless && certain > *budget : scenario_.mode == Mode::predict;
    };
    note(FindingId::unread_rows, unread > 0,
         breaks(job_.total_rows() - reads, scenario_.max_unread));
    note(FindingId::repeated_rows, repeated > 0 || scenario_.endless,
         breaks(reads - job_.total_rows(), scenario_.max_repeated));
  }

  Count global_batch() const { return scenario_.world_size * scenario_.batch_size; }

  bool is_ordinary(Count rows, Count of) const {
    if (scenario_.mode == Mode::predict) return false;
    if (scenario_.coverage == RowUse::sample) return true;
    if (scenario_.mode == Mode::eval) return rows * 1000 <= of;
    const bool one_step = rows <= saturating_mul(global_batch(), scenario_.grad_accum);
    return (one_step && rows * 4 <= of) || rows * 100 <= of;
  }

  bool may_lose(Count rows, bool limited, bool workers_drop) const {
    if (scenario_.max_unread) return rows <= *scenario_.max_unread;
    const bool last_batches = scenario_.mode == Mode::train && workers_drop &&
                              rows <= global_batch() * job_.shape().num_workers &&
                              rows * 20 <= job_.total_rows();
    const bool too_few_to_start = scenario_.mode == Mode::train && rows == job_.total_rows() &&
                                  rows <= saturating_mul(global_batch(), scenario_.grad_accum);
    return limited || last_batches || too_few_to_start || is_ordinary(rows, job_.total_rows());
  }

  bool may_repeat(Count rows, Count of) const {
    if (scenario_.max_repeated) return rows <= *scenario_.max_repeated;
    const bool sampler_padding =
        scenario_.mode == Mode::eval && rows < scenario_.world_size && rows * 50 <= of;
    const bool asks_to_trim = scenario_.given.contains(Key::coverage)
                                  ? scenario_.coverage == RowUse::trim
                                  : scenario_.trainer == TrainerId::hf_trainer;
    const bool can_trim =
        scenario_.declared_steps || !job_.variant().needs_length.contains(Key::coverage);
    const bool trimmed =
        asks_to_trim && can_trim && scenario_.mode != Mode::train && rows < global_batch();
    return sampler_padding || trimmed || is_ordinary(rows, of);
  }

  const Job& job_;
  const Scenario& scenario_;
  LoopRules rules_;
  RowModel& model_;
};

/// Goes through a job's epochs.
class ModelRun {
 public:
  // Each row is listed, batched and counted.
  ModelRun(const Job& job, Count max_rows)
      : job_(job), scenario_(job.scenario()), budget_(saturating_mul(max_rows, 3)) {}

  RowModel run() {
    bool raises = false;
    bool gave_up = false;
    for (Count epoch = 0;
         epoch < rules_.epochs() && !loop_.all_reached_max_steps() && !raises && !gave_up;
         ++epoch) {
      if (is_repeat(epoch) && loop_.all_done()) break;
      budget_.spend(1);
      ModelPass pass = read(epoch, kMaxCount);
      raises = pass.raises;
      if (raises) {
        model_.raises = epoch == 0;
      } else {
        model_.has_lanes |= pass.has_lanes;
        loop_.add_epoch(pass.ranks, pass.stalls, epoch == 0 && job_.checkpoint() != nullptr);
        gave_up = std::ranges::all_of(pass.ranks,
                                      [&](const auto& rank) { return rules_.gives_up(rank); });
        if (steps_left_ > 0) judge(epoch, std::move(pass));
      }
    }
    raises |= !job_.when_data_ends().empty() && !loop_.all_reached_max_steps() && !gave_up;
    judge_.note(FindingId::loader_error, raises, true);
    loop_.finish(raises);
    model_.outcome = loop_.outcome();
    model_.batches_taken = loop_.batches_taken();

    const Outcome collectives = loop_.outcome_of_collectives();
    const bool harms = collectives == Outcome::stuck ||
                       (collectives == Outcome::drifted && !rules_.tolerates_drift());
    judge_.note(FindingId::unequal_steps, is_uneven_ && (harms || scenario_.mode != Mode::predict),
                harms);
    judge_.note(FindingId::collective_mismatch, !is_uneven_ && collectives == Outcome::stuck, true);
    return std::move(model_);
  }

 private:
  ModelPass read(Count epoch, Count limit) {
    return model_pass(job_, job_.start_of(epoch), limit, budget_);
  }

  /// Whether an epoch repeats an earlier one, except for where max_steps cuts it.
  bool is_repeat(Count epoch) const {
    return epoch > (job_.checkpoint() != nullptr ? 1 : 0) && scenario_.batches_by_epoch.empty();
  }

  void judge(Count epoch, ModelPass pass) {
    Count steps = kMaxCount;
    for (const RowModel::Rank& rank : pass.ranks)
      steps = std::min(steps, rules_.optimizer_steps(rank));
    bool is_cut_off = false;
    if (scenario_.max_steps) {
      const Count limit = saturating_mul(steps_left_, scenario_.grad_accum);
      is_cut_off =
          std::ranges::any_of(read(epoch, saturating_add(limit, 1)).ranks,
                              [&](const auto& rank) { return std::ssize(rank.batches) > limit; });
      if (steps >= steps_left_ || epoch + 1 == rules_.epochs()) pass = read(epoch, limit);
      steps_left_ -= std::min(steps, steps_left_);
    }
    const Tally tally(job_, pass, epoch);
    model_.total_unread += is_cut_off ? 0 : tally.unread;  // The job was told to stop before them.
    model_.total_repeated += tally.repeated;
    if (is_repeat(epoch)) return;
    judge_.judge_batches(
        pass, epoch == 0 && job_.checkpoint() != nullptr && job_.checkpoint()->consumed_rows > 0);
    judge_.judge_rows(pass, tally);
    is_uneven_ |= pass.is_uneven();
    if (epoch > 0) return;
    model_.ranks = std::move(pass.ranks);
    model_.unread = tally.unread;
    model_.repeated = tally.repeated;
    model_.max_reads = tally.max_reads;
  }

  const Job& job_;
  const Scenario& scenario_;
  Budget budget_;
  RowModel model_;
  LoopRules rules_{scenario_};
  LoopModel loop_{scenario_};
  ModelJudge judge_{job_, model_};
  Count steps_left_ = scenario_.max_steps.value_or(kMaxCount);
  bool is_uneven_ = false;
};

}  // namespace

RowModel model_rows(const Job& job, Count max_rows) { return ModelRun(job, max_rows).run(); }

}  // namespace lockstep::fuzz
