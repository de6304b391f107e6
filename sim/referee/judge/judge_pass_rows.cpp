#include "sim/referee/judge/judge_pass_rows.hpp"

#include <algorithm>
#include <map>

#include "sim/check/judge.hpp"
#include "sim/model/layout/rank_layout.hpp"
#include "sim/referee/judge/row_tally.hpp"
#include "sim/referee/judge/sites.hpp"
#include "sim/referee/observed_pass.hpp"

namespace lockstep::referee {
namespace {

using By = RowNames::By;

/// A shuffle of fewer rows may repeat by chance.
constexpr std::size_t kFewestShuffledRows = 12;

class PassJudge {
 public:
  PassJudge(const ScriptJob& job, const std::vector<ScriptPass>& passes, const Watch& watch,
            const Reference& reference, ScriptResult& result)
      : job_(job), passes_(passes), watch_(watch), reference_(reference), result_(result) {}

  JudgedRows judge_all() {
    for (index_ = 0; index_ < passes_.size(); ++index_) {
      const ScriptPass& pass = passes_[index_];
      result_.passes.push_back({pass.mode, pass.epoch, pass.steps(result_.world_size)});
      if (pass.fits()) {
        judge(pass.with_rows(), result_.passes.back());
      } else {
        result_.gaps.insert(Gap::too_many_rows);
      }
    }
    return judged_;
  }

 private:
  struct Reading {
    RowNames names;
    std::vector<const PassLog*> counted;
    RowTally tally;
    Judgement judgement;
  };

  void judge(const ScriptPass& pass, PassResult& shown) {
    shown.steps = pass.steps(result_.world_size);
    shown.is_cut = is_cut(pass);
    // A reference run takes time, so an indexed dataset gets one only if it might excuse an error.
    const bool is_indexed = share_dataset(pass);
    Reading reading = read(pass, is_indexed ? nullptr : reference_(pass.loader()));
    const bool is_in_doubt = !reading.names.total ||
                             reading.names.is_sample != pass.loader().replaces ||
                             (!reading.judgement.errors().empty() && !pass.loader().reads_all);
    if (is_indexed && is_in_doubt) reading = read(pass, reference_(pass.loader()));

    const RowNames& names = reading.names;
    if (!shown.is_cut || result_.outcome == Outcome::completed) shown.unread = reading.tally.unread;
    shown.repeated = reading.tally.repeated;
    if (names.by == By::whole_row && reading.tally.reads > 0)
      result_.gaps.insert(Gap::no_row_identity);
    if (names.by != By::whole_row && !names.total && !shown.is_cut)
      result_.gaps.insert(Gap::no_reference);
    if (names.is_sample) result_.gaps.insert(Gap::sample);
    if (pass.mode == Mode::train) {
      judge_order(pass, reading.judgement);
      judged_.are_shared_out |= reading.counted.size() > 1 || pass.loader().dispatches;
    }
    if (!judged_.names || (pass.mode == Mode::train && !has_trained_)) judged_.names = names;
    has_trained_ |= pass.mode == Mode::train;

    for (Finding& finding : reading.judgement.findings) {
      finding.with(Fact::epoch, pass.epoch).detail = name_of(pass.mode);
      for (const PassLog& log : pass.ranks)
        add_site(finding.sites, log.rank, log.place, "a pass over the loader");
    }
    result_.judgement.absorb(std::move(reading.judgement));
  }

  /// Whether the job, and not its data, ended the pass.
  bool is_cut(const ScriptPass& pass) const {
    const auto is_over = [](const PassLog& log) { return log.is_over(); };
    const bool is_last = std::ranges::none_of(passes_, [&](const ScriptPass& other) {
      return &other > &passes_[index_] && other.mode == pass.mode;
    });
    const bool leaves_fetched_batches = std::ranges::all_of(pass.ranks, [](const PassLog& log) {
      return !log.batches.empty() && !log.batches.back().step;
    });
    if (is_last && leaves_fetched_batches) return true;
    if (result_.outcome == Outcome::completed && watch_.count(RankState::Phase::halted) == 0)
      return std::ranges::none_of(pass.ranks, is_over);
    const bool lacks_ranks =
        std::ssize(pass.ranks) < result_.world_size && (is_last || pass.mode == Mode::train);
    return lacks_ranks || !std::ranges::all_of(pass.ranks, is_over);
  }

  Reading read(const ScriptPass& pass, const PassLog* whole) const {
    Reading reading{name_rows(pass, whole)};
    reading.counted = counted_ranks(pass, reading.names, watch_);
    reading.tally = tally_rows(reading.counted, reading.names);
    if (reading.tally.unread > 0 && pass.mode == Mode::eval) take_remainder(pass, reading);
    // A stream may have other rows in later epochs than in the one that the reference run read.
    if (reading.names.by == By::whole_row && pass.epoch > 1) reading.tally.unread.reset();
    apply_rules(pass, reading);
    return reading;
  }

  /// A second loader may read the rows that the first has dropped.
  void take_remainder(const ScriptPass& pass, Reading& reading) const {
    if (index_ + 1 == passes_.size() || reading.names.by != By::index) return;
    const ScriptPass& next = passes_[index_ + 1];
    if (next.mode != Mode::eval || next.loader().id == pass.loader().id || !next.fits()) return;
    const ScriptPass rest = next.with_rows();
    if (rest.ranks.front().data != pass.ranks.front().data) return;
    std::vector<const PassLog*> both = counted_ranks(rest, reading.names, watch_);
    both.insert(both.end(), reading.counted.begin(), reading.counted.end());
    const RowTally together = tally_rows(both, reading.names);
    if (together.repeated == reading.tally.repeated) reading.tally.unread = together.unread;
  }

  Scenario scenario_for(const ScriptPass& pass, const Reading& reading) const {
    Scenario scenario;
    scenario.world_size = result_.world_size;
    scenario.set(Key::rows).rows = {
        std::max<Count>(reading.names.total.value_or(reading.tally.reads), 1)};
    scenario.set(Key::mode).mode = pass.mode;
    scenario.set(Key::grad_accum).grad_accum =
        watch_.ranks[0].steps > 0 ? accumulation_of(pass) : 1;
    scenario.set(Key::flush_accum).flush_accum = true;
    if (pass.loader().batch_size > 0)
      scenario.set(Key::batch_size).batch_size = *pass.loader().batch_size;
    if (std::ranges::any_of(pass.ranks, &PassLog::is_trimmed)) scenario.coverage = RowUse::trim;
    scenario.batch_norm = std::ranges::any_of(watch_.failures, [](const Failure& failure) {
      return failure.summary.find("more than 1 value per channel") != std::string::npos;
    });
    scenario.max_unread = job_.max_unread;
    scenario.max_repeated = job_.max_repeated;
    return scenario;
  }

  check::PassSummary summary_of(const ScriptPass& pass, const Job& job,
                                const Reading& reading) const {
    check::PassSummary summary;
    summary.batch_size = job.shape().batch_size;
    summary.workers_drop_last =
        pass.loader().is_stream && pass.loader().drops_last && pass.loader().workers > 1;
    summary.limit.cut = is_cut(pass);
    for (Count rank = 0; rank < result_.world_size; ++rank) {
      const auto log = std::ranges::find(pass.ranks, rank, &PassLog::rank);
      const bool tells_length = log != pass.ranks.end() && log->ended;
      summary.add_rank(job.scenario().batches[rank],
                       tells_length ? log->loader.length : std::nullopt, false,
                       tells_length ? log->delivered - log->used : 0);
    }
    const RowTally& tally = reading.tally;
    const bool is_sample = reading.names.is_sample;
    summary.rows = {
        .reads = tally.reads,
        .unread = is_sample || summary.limit.cut ? 0 : tally.unread.value_or(0) - tally.filtered,
        .repeated = is_sample ? tally.copied : tally.repeated.value_or(0),
        .max_reads = tally.most_reads,
        .first_unread = 0,
        .first_repeated = 0};
    return summary;
  }

  void apply_rules(const ScriptPass& pass, Reading& reading) const {
    ObservedPass seen(result_.world_size);
    for (const PassLog& log : pass.ranks) {
      for (const LoggedBatch& batch : log.batches) {
        if (batch.step) seen[log.rank].sizes.push_back(std::max<Count>(batch.size, 1));
      }
    }
    const Job job = explicit_job(scenario_for(pass, reading), seen);
    const check::PassSummary summary = summary_of(pass, job, reading);
    JobShape shape = job.shape();
    shape.num_workers = std::max<Count>(pass.loader().workers, 1);
    // A validation set that has no rows was switched off on purpose.
    if (pass.mode == Mode::train || pass.loader().total != 0)
      check::judge_batches(job, summary, 0, reading.judgement);
    Judgement rows;
    check::judge_rows(job, shape, summary, rows);
    const Count step_rows = shape.world_size * shape.batch_size * job.scenario().grad_accum;
    for (const Finding& placed : rows.findings) {
      Finding& finding = reading.judgement.findings.emplace_back(without_position(placed));
      const bool has_own_budget = finding.id == FindingId::unread_rows
                                      ? job_.max_unread.has_value()
                                      : job_.max_repeated.has_value();
      if (finding.severity == Severity::error && finding[Fact::rows] < step_rows && !has_own_budget)
        finding.cause = Cause::toy_tail;
    }
  }

  void judge_order(const ScriptPass& pass, Judgement& judgement) {
    if (!pass.loader().shuffles || !std::ranges::all_of(pass.ranks, &PassLog::is_over)) return;
    const RowNames names{pass.loader().is_stream ? By::whole_row : By::index};
    std::vector<Count> order;
    for (const PassLog& log : pass.ranks)
      std::ranges::copy(names.ids(log), std::back_inserter(order));
    std::vector<Count>& before = orders_[pass.loader().id.first];
    const bool is_in_order = std::ranges::is_sorted(names.ids(pass.ranks.front()));
    if (order == before && !is_in_order && order.size() >= kFewestShuffledRows)
      judgement.add(FindingId::same_order, Severity::warning, Cause::observed);
    before = std::move(order);
  }

  const ScriptJob& job_;
  const std::vector<ScriptPass>& passes_;
  const Watch& watch_;
  const Reference& reference_;
  ScriptResult& result_;
  std::size_t index_ = 0;
  JudgedRows judged_;
  bool has_trained_ = false;
  std::map<Count, std::vector<Count>> orders_;  ///< Of the latest pass of each loader.
};

}  // namespace

Count accumulation_of(const ScriptPass& pass) {
  if (pass.mode != Mode::train) return 1;
  return std::max<Count>(
      std::ranges::max_element(pass.ranks, {}, &PassLog::in_first_step)->in_first_step, 1);
}

JudgedRows judge_pass_rows(const ScriptJob& job, const std::vector<ScriptPass>& passes,
                           const Watch& watch, const Reference& reference, ScriptResult& result) {
  return PassJudge(job, passes, watch, reference, result).judge_all();
}

}  // namespace lockstep::referee
