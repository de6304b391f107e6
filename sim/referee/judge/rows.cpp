#include "sim/referee/judge/rows.hpp"

#include <algorithm>
#include <map>

#include "sim/referee/judge/lost_rows.hpp"
#include "sim/referee/judge/padding.hpp"
#include "sim/referee/judge/pass_rules.hpp"
#include "sim/referee/judge/sites.hpp"

namespace lockstep::referee {
namespace {

/// A shuffle of fewer rows may repeat by chance.
constexpr std::size_t kFewestShuffledRows = 12;

/// One pass, held against what is expected of it.
struct Reading : Conclusions {
  Expectation expected;
  Sharing sharing;
  RowTally tally;
  RowFaults faults;
};

Finding* finding_of(Reading& reading, FindingId id) {
  std::vector<Finding>& findings = reading.judgement.findings;
  const auto found = std::ranges::find(findings, id, &Finding::id);
  return found == findings.end() ? nullptr : &*found;
}

class PassJudge {
 public:
  PassJudge(const std::vector<ScriptPass>& passes, const ScriptPass& outline,
            const AttemptRecord& record, Comparisons& others, const ScriptResult& result)
      : pass(outline.with_rows()),
        passes_(passes),
        outline_(outline),
        record_(record),
        others_(others),
        job_(result.job),
        has_ended_(has_ended(result.outcome)),
        ran_to_its_end_(result.outcome == Outcome::completed && !record.was_halted()) {}

  Reading judge() {
    // An indexed dataset needs a reference run only if that might excuse an error.
    const bool is_indexed = share_dataset(pass);
    Reading reading = read(is_indexed ? nullptr : reference());
    const bool is_in_doubt =
        !reading.expected.total || (is_unsafe(reading) && !pass.loader().reads_all);
    if (is_indexed && is_in_doubt) reading = read(reference());
    if (has_ended_) {
      if (!is_indexed || is_in_doubt) judge_without_reference(reading);
      judge_early_stop(reading);
      if (is_error(reading, FindingId::unread_rows)) excuse_unread(reading);
    }
    if (pass.mode != Mode::train) judge_padding(reading);
    say_what_was_shown(reading);
    return reading;
  }

  const ScriptPass pass;

 private:
  const PassLog* reference() const {
    return has_ended_ ? reference_for(pass, record_.world_size(), others_) : nullptr;
  }
  static bool is_unsafe(const Reading& reading) { return !reading.judgement.errors().empty(); }
  static bool is_error(const Reading& reading, FindingId id) {
    return reading.judgement.errors().contains(id);
  }
  void apply_rules(Reading& reading) const {
    reading.judgement = apply_pass_rules(pass, reading.faults, record_, job_);
  }

  /// Whether the job or the rehearsal, and not the data, ended the pass.
  bool is_cut() const {
    if (pass.is_drained()) return false;
    const bool is_last = std::ranges::none_of(passes_, [&](const ScriptPass& other) {
      return &other > &outline_ && other.mode == pass.mode;
    });
    const bool leaves_fetched_batches = std::ranges::all_of(pass.ranks, [](const PassLog& log) {
      return log.batches_handed().size() < log.batches.size();
    });
    if (is_last && leaves_fetched_batches) return true;
    if (ran_to_its_end_) return std::ranges::none_of(pass.ranks, &PassLog::is_over);
    const bool lacks_ranks =
        std::ssize(pass.ranks) < record_.world_size() && (is_last || pass.mode == Mode::train);
    return lacks_ranks || !std::ranges::all_of(pass.ranks, &PassLog::is_over);
  }

  Reading read(const PassLog* whole) const {
    Reading reading{.expected = expectation_of(pass, whole)};
    const Expectation& expected = reading.expected;
    reading.sharing = sharing_of(pass, expected.names, record_);
    reading.allowances = reading.sharing.allowances;
    RowTally& tally = reading.tally = tally_rows(reading.sharing.counted, expected);
    if (tally.unread > 0 && pass.mode == Mode::eval) take_remainder(reading);
    // A stream may have other rows in later epochs than in the one that the reference run read.
    if (expected.names.by == RowNames::By::whole_row && pass.epoch > 1) tally.unread.reset();

    RowFaults& faults = reading.faults;
    faults = {expected.total.value_or(tally.reads), tally.reads,      tally.unread.value_or(0),
              tally.repeated.value_or(0),           tally.most_reads, is_cut()};
    if (expected.is_sample) {
      // Only its duplicates make this look like a sample, so it must still have all its rows.
      const bool has_size =
          whole != nullptr && whole->ended && !pass.loader().replaces && whole->redrawn == 0;
      faults.unread = has_size ? std::max<Count>(whole->rows() - tally.reads, 0) : 0;
      faults.repeated = tally.copied;
      reading.allowances.insert(Allowance::sampling);
    } else if (whole != nullptr && whole->ended && expected.names.by == RowNames::By::index &&
               (expected.total != whole->loader.total || expected.total != whole->rows())) {
      reading.allowances.insert(Allowance::as_on_one_rank);
    }
    if (faults.is_cut) faults.unread = 0;
    apply_rules(reading);
    return reading;
  }

  /// A second loader may read the rows that the first has dropped.
  void take_remainder(Reading& reading) const {
    if (&outline_ == &passes_.back() || reading.expected.names.by != RowNames::By::index) return;
    const ScriptPass& next = *std::next(&outline_);
    if (next.mode != Mode::eval || next.loader().id == pass.loader().id || !next.fits()) return;
    const ScriptPass rest = next.with_rows();
    if (rest.ranks.front().data != pass.ranks.front().data) return;
    std::vector<const PassLog*> both = sharing_of(rest, reading.expected.names, record_).counted;
    both.insert(both.end(), reading.sharing.counted.begin(), reading.sharing.counted.end());
    const RowTally together = tally_rows(both, reading.expected);
    if (together.repeated != reading.tally.repeated) return;
    reading.tally.unread = together.unread;
    reading.allowances.insert(Allowance::second_loader);
  }

  /// Where one rank cannot run, twice the ranks must at least read as many rows.
  void judge_without_reference(Reading& reading) const {
    if (reading.faults.is_cut || reading.expected.is_sample || reference() != nullptr) return;
    const RowNames& names = reading.expected.names;
    const auto theirs = rows_on_twice_the_ranks(pass, names, record_.world_size(), others_);
    if (!theirs) return reading.expected.total ? void() : reading.fall_short(Gap::no_reference);
    Count own = reading.tally.reads - reading.tally.repeated.value_or(0) + reading.tally.skipped;
    if (!std::ranges::all_of(pass.ranks, &PassLog::is_over))
      own += rows_left_over(pass, reading.sharing, record_.world_size(), others_);
    const Count workers = pass.loader().is_stream ? std::max<Count>(pass.loader().workers, 1) : 1;
    if (std::abs(*theirs - own) < std::max(pass.global_batch() * workers, own / 100)) {
      // The loader leaves out the same rows on any number of ranks.
      reading.faults.total = *theirs;
      reading.faults.unread =
          std::max<Count>(*theirs - reading.tally.reads + reading.faults.repeated, 0);
      return apply_rules(reading);
    }
    if (is_error(reading, FindingId::unread_rows)) return;
    const bool reads_files =
        std::ranges::any_of(pass.ranks.front().batches, &LoggedBatch::opens_file);
    // More ranks have more rows too where each makes up its own.
    if (*theirs > own && !reads_files) return reading.fall_short(Gap::no_reference);
    Finding finding(FindingId::unread_rows, Severity::error, Cause::varies_with_ranks);
    reading.add(finding.with(Fact::rows, own)
                    .with(Fact::needs_rows, *theirs)
                    .with(Fact::world_size, 2 * record_.world_size()));
  }

  void judge_early_stop(Reading& reading) const {
    if (!reading.faults.is_cut || record_.was_stopped()) return;
    const bool is_read_whole_elsewhere = std::ranges::any_of(passes_, [&](const ScriptPass& other) {
      return &other != &outline_ && other.loader().id.first == pass.loader().id.first &&
             std::ranges::any_of(other.ranks, &PassLog::is_over);
    });
    // A trainer ends a pass early only at a limit that it was given.
    const bool needs_comparison = !is_read_whole_elsewhere && !record_.facts.has("trainer") &&
                                  !reading.expected.is_sample &&
                                  reading.tally.unread >= pass.global_batch();
    const Intent intent =
        needs_comparison ? intent_of_early_stop(pass, reading.tally, record_.world_size(), others_)
                         : Intent::meant;
    if (intent == Intent::meant) reading.allowances.insert(Allowance::step_limit);
    if (intent == Intent::unknown) reading.fall_short(Gap::no_reference);
    if (intent != Intent::not_meant) return;
    reading.faults.is_cut = false;
    reading.faults.unread = *reading.tally.unread;
    apply_rules(reading);
    if (Finding* finding = finding_of(reading, FindingId::unread_rows))
      finding->cause = Cause::stops_early;
  }

  void excuse_unread(Reading& reading) const {
    const Count unread = reading.faults.unread;
    const Count world_size = record_.world_size();
    if (finding_of(reading, FindingId::unread_rows)->cause != Cause::plain) return;
    if (reading.tally.skipped > 0) {
      const Intent intent = intent_of_skips(pass, reading.tally, world_size, others_);
      if (intent == Intent::not_meant) {
        finding_of(reading, FindingId::unread_rows)->cause = Cause::loop_skips;
        return;
      }
      intent == Intent::meant ? reading.allowances.insert(Allowance::loop_skips)
                              : reading.fall_short(Gap::no_reference);
      reading.faults.unread = std::max<Count>(unread - reading.tally.skipped, 0);
      apply_rules(reading);
    }
    if (job_.max_unread || !std::ranges::any_of(pass.ranks, &PassLog::stopped_together)) return;
    const Count left = rows_left_over(pass, reading.sharing, world_size, others_);
    reading.faults.unread = std::max<Count>(reading.faults.unread - left, 0);
    apply_rules(reading);
    if (left == 0 || is_error(reading, FindingId::unread_rows)) return;
    std::erase_if(reading.judgement.findings,
                  [](auto& each) { return each.id == FindingId::unread_rows; });
    reading.add(Finding(FindingId::unread_rows, Severity::warning, Cause::stopped_together)
                    .with(Fact::rows, unread));
    reading.allowances.insert(Allowance::stop_together);
  }

  void judge_padding(Reading& reading) const {
    Finding* finding = finding_of(reading, FindingId::repeated_rows);
    if (finding == nullptr || job_.max_repeated || !is_padding(pass, reading.faults)) return;
    const PaddingFate fate = fate_of_padding(pass, reading.faults.repeated);
    if (fate == PaddingFate::cut) {
      std::erase_if(reading.judgement.findings,
                    [](auto& each) { return each.id == FindingId::repeated_rows; });
      reading.allowances.insert(Allowance::padding_cut);
    } else if (fate == PaddingFate::leaves_torch) {
      std::tie(finding->severity, finding->cause) =
          std::pair(Severity::warning, Cause::leaves_torch);
    } else {
      finding->cause = Cause::counted_padding;
    }
  }

  void say_what_was_shown(Reading& reading) const {
    const Expectation& expected = reading.expected;
    const Finding* unread = finding_of(reading, FindingId::unread_rows);
    if (unread != nullptr && unread->cause == Cause::ordinary_tail)
      reading.allowances.insert(Allowance::ordinary_tail);
    const Finding* repeated = finding_of(reading, FindingId::repeated_rows);
    if (repeated != nullptr && repeated->cause == Cause::ordinary_tail)
      reading.allowances.insert(Allowance::ordinary_tail);
    if (!has_ended_ || reading.faults.is_cut || reading.tally.reads == 0 || expected.is_sample)
      return;
    if (expected.names.by == RowNames::By::whole_row) reading.fall_short(Gap::no_row_identity);
    if (!expected.total && reference() != nullptr) reading.fall_short(Gap::no_reference);
  }

  const std::vector<ScriptPass>& passes_;
  const ScriptPass& outline_;
  const AttemptRecord& record_;
  Comparisons& others_;
  const ScriptJob& job_;
  bool has_ended_;
  bool ran_to_its_end_;
};

/// Warns of a loader that shuffles, and gives the same order in two epochs.
void judge_order(const ScriptPass& pass, std::vector<Count>& order_before, Judgement& judgement) {
  if (!pass.loader().shuffles || !std::ranges::all_of(pass.ranks, &PassLog::is_over)) return;
  const RowNames names{pass.loader().is_stream ? RowNames::By::whole_row : RowNames::By::index};
  std::vector<Count> order;
  for (const PassLog& log : pass.ranks)
    std::ranges::copy(names.ids(log), std::back_inserter(order));
  const bool is_in_order = std::ranges::is_sorted(names.ids(pass.ranks.front()));
  if (order == order_before && !is_in_order && order.size() >= kFewestShuffledRows)
    judgement.add(FindingId::same_order, Severity::warning, Cause::observed);
  order_before = std::move(order);
}

}  // namespace

TrainingRows judge_rows(const std::vector<ScriptPass>& passes, const AttemptRecord& record,
                        Comparisons& others, ScriptResult& result) {
  TrainingRows training;
  std::map<Count, std::vector<Count>> orders;  // Of the latest pass of each loader.
  std::map<Mode, bool> has_whole_pass;
  for (const ScriptPass& outline : passes) {
    PassResult& shown =
        result.passes.emplace_back(outline.mode, outline.epoch, outline.steps(record.world_size()));
    shown.left_out = outline.ranks.front().left_out;
    if (!outline.fits()) {
      result.fall_short(Gap::too_many_rows);
      continue;
    }
    PassJudge judge(passes, outline, record, others, result);
    Reading reading = judge.judge();
    shown.is_cut = reading.faults.is_cut;
    if (!shown.is_cut || result.outcome == Outcome::completed) shown.unread = reading.tally.unread;
    shown.repeated = reading.tally.repeated;
    has_whole_pass[outline.mode] |= !shown.is_cut || reading.expected.is_sample;
    if (outline.mode == Mode::train) {
      judge_order(judge.pass, orders[outline.loader().id.first], reading.judgement);
      if (!training.expected) training = {reading.expected, reading.sharing.readers};
    }
    for (Finding& finding : reading.judgement.findings) {
      finding.with(Fact::epoch, outline.epoch).detail = name_of(outline.mode);
      for (const PassLog& log : outline.ranks)
        add_site(finding.sites, log.rank, log.place, "a pass over the loader");
    }
    result.absorb(std::move(reading));
  }
  const bool trains = has_whole_pass.contains(Mode::train);
  if (passes.empty() || (!trains && record.most_steps() > 0 && !result.has(Gap::too_many_rows))) {
    result.fall_short(Gap::no_loader);
  } else if (has_ended(result.outcome) && !has_whole_pass[trains ? Mode::train : Mode::eval]) {
    result.fall_short(Gap::no_whole_pass);
  }
  result.shown[Check::rows] = "Each pass reads the rows that it is meant to.";
  return training;
}

}  // namespace lockstep::referee
