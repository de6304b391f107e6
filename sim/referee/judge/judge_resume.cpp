#include "sim/referee/judge/judge_resume.hpp"

#include <algorithm>
#include <map>

#include "sim/referee/judge/judge_pass_rows.hpp"
#include "sim/referee/judge/row_tally.hpp"
#include "sim/referee/judge/sites.hpp"

namespace lockstep::referee {
namespace {

/// The rows that one pass trained on, by optimizer step.
struct Trained {
  std::map<Count, std::vector<Count>> by_step;
  bool is_over = false;
  Count ranks = 0;
  Count batch_rows = 0;  ///< Of all ranks together.
  Count accumulation = 1;
  Place place;
  bool is_resumed = false;  ///< The first pass after a restart.

  std::vector<Count> rows() const {
    std::vector<Count> all;
    for (const auto& [step, ids] : by_step) all.insert(all.end(), ids.begin(), ids.end());
    return all;
  }
};

using History = std::vector<Trained>;

History history_of(const Attempt& attempt, const RowNames& names, Count first_step) {
  History history;
  for (const ScriptPass& outline : read_passes(attempt.start.folder)) {
    if (outline.mode != Mode::train) continue;
    const ScriptPass pass = outline.with_rows();
    const std::vector<const PassLog*> counted = counted_ranks(pass, names, attempt.watch);
    const Count ranks = pass.loader().dispatches ? attempt.start.world_size : std::ssize(counted);
    Trained trained{.is_over = std::ranges::any_of(pass.ranks, &PassLog::is_over),
                    .ranks = ranks,
                    .batch_rows = ranks * std::max<Count>(pass.loader().batch_size.value_or(1), 1),
                    .accumulation = accumulation_of(pass),
                    .place = pass.ranks.front().place,
                    .is_resumed = history.empty() && attempt.start.restart > 0};
    for (const PassLog* log : counted) {
      for (const LoggedBatch& batch : log->batches) {
        for (std::size_t row = 0; batch.step && row < batch.rows(); ++row)
          trained.by_step[first_step + *batch.step].push_back(names.id(batch, row));
      }
    }
    if (!trained.by_step.empty()) history.push_back(std::move(trained));
  }
  return history;
}

/// Forgets what was trained on after so many optimizer steps.
void roll_back(History& history, Count steps) {
  for (Trained& pass : history)
    pass.by_step.erase(pass.by_step.lower_bound(steps), pass.by_step.end());
  std::erase_if(history, [](const Trained& pass) { return pass.by_step.empty(); });
}

std::vector<Count> rows_of(const History& history) {
  std::vector<Count> all;
  for (const Trained& pass : history) std::ranges::copy(pass.rows(), std::back_inserter(all));
  return all;
}

ResumeResult difference(const std::vector<Count>& expected, const std::vector<Count>& found) {
  RowBag surplus = bag_of(found);
  for (const Count id : expected) --surplus[id];
  ResumeResult counts;
  for (const auto& [id, times] : surplus)
    (times < 0 ? counts.skipped : counts.reread) += std::abs(times);
  return counts;
}

ResumeResult difference_in_total(const History& expected, const History& found) {
  const Count surplus = std::ssize(rows_of(found)) - std::ssize(rows_of(expected));
  return {std::max<Count>(-surplus, 0), std::max<Count>(surplus, 0)};
}

/// Whether an epoch read as many rows once as it should. `found` are its pieces, between restarts.
bool epoch_is_whole(const Trained& expected, std::span<const Trained> found,
                    std::optional<Count> total) {
  std::vector<Count> wanted = expected.rows();
  std::vector<Count> rows = rows_of({found.begin(), found.end()});
  const Trained& last = found.back();
  const bool same_shape = last.batch_rows == expected.batch_rows && last.ranks == expected.ranks;
  if (!expected.is_over || !last.is_over) {
    // A step limit cuts this epoch, and a later shuffle may well put other rows before the cut.
    if (same_shape && rows.size() != wanted.size()) return false;
    const std::size_t common = std::min(rows.size(), wanted.size());
    rows.resize(common);
    wanted.resize(common);
    if (found.size() == 1 && !last.is_resumed) return bag_of(rows).size() >= bag_of(wanted).size();
    return difference(wanted, rows).skipped < (same_shape ? 1 : last.batch_rows);
  }
  const Count distinct = std::ssize(bag_of(rows));
  const Count wanted_distinct = std::ssize(bag_of(wanted));
  const Count repeats = std::ssize(rows) - distinct;
  const bool loses = distinct < wanted_distinct;
  const bool adds = repeats > std::ssize(wanted) - wanted_distinct;
  if (same_shape) return !loses && !adds;

  // On another shape, the rest of the epoch leaves another tail to drop or to pad.
  const Count all = total.value_or(wanted_distinct);
  const Count rest = std::max<Count>(all - (std::ssize(rows) - std::ssize(last.rows())), 0);
  const Count lost = all - distinct;
  const bool is_tail = lost < last.ranks || lost == rest % last.batch_rows ||
                       lost == rest % (last.batch_rows * last.accumulation);
  const bool is_padding =
      repeats < last.ranks || repeats == ceil_div(rest, last.batch_rows) * last.batch_rows - rest;
  return (!loses || is_tail) && (!adds || is_padding);
}

bool every_epoch_is_whole(const History& expected, const History& found,
                          std::optional<Count> total) {
  std::span<const Trained> rest = found;
  for (const Trained& epoch : expected) {
    // With more ranks, a step limit is reached in more epochs, and with fewer ranks in fewer.
    if (rest.empty())
      return !found.empty() && !found.back().is_over && found.back().batch_rows < epoch.batch_rows;
    std::size_t pieces = 1;
    std::size_t rows = rest[0].rows().size();
    for (; pieces < rest.size() && rest[pieces].is_resumed && rows < epoch.rows().size(); ++pieces)
      rows += rest[pieces].rows().size();
    if (!epoch_is_whole(epoch, rest.first(pieces), total)) return false;
    rest = rest.subspan(pieces);
  }
  return rest.empty() || (!expected.empty() && !expected.back().is_over &&
                          rest[0].batch_rows > expected.back().batch_rows);
}

/// Whether a restart of a sample went on with the draws of another step than its own.
bool resumes_elsewhere(const History& expected, const History& found) {
  for (const Trained& piece : found) {
    if (!piece.is_resumed) continue;
    const auto& [step, ids] = *piece.by_step.begin();
    bool is_elsewhere = false;
    bool is_in_place = false;
    for (const Trained& pass : expected) {
      for (const auto& [other_step, other_ids] : pass.by_step)
        (other_step == step ? is_in_place : is_elsewhere) |= other_ids == ids;
    }
    if (is_elsewhere && !is_in_place && bag_of(ids).size() > 2) return true;
  }
  return false;
}

class Timeline {
 public:
  Timeline(const History& expected, const RowNames& names, ScriptResult& result)
      : expected_(expected), names_(names), result_(result) {}

  /// Keeps the steps that the attempt's checkpoint holds, and adds its own.
  void add(const Attempt& attempt) {
    const std::vector<Count>& own = attempt.watch.weights;
    const Count kept = attempt.start.restart == 0 ? 0 : surviving_steps(attempt);
    roll_back(history, kept);
    std::ranges::move(history_of(attempt, names_, kept), std::back_inserter(history));
    weights_.resize(kept);
    weights_.insert(weights_.end(), own.begin(), own.end());
    saved_after_.erase(saved_after_.upper_bound(kept), saved_after_.end());
    for (const Count step : attempt.watch.saved_after) saved_after_.insert(kept + step);
    steps_ = kept + attempt.watch.ranks[0].steps;
    if (attempt.watch.count(RankState::Phase::halted) > 0) roll_back(history, steps_);
  }

  History history;

 private:
  Count surviving_steps(const Attempt& attempt) {
    const std::vector<Count>& own = attempt.watch.weights;
    if (own.empty()) return steps_;
    // Steps that leave the weights as they were, as in a warm-up from zero, look alike.
    std::vector<Count> candidates;
    for (Count step = steps_; step >= 0; --step) {
      if (step < std::ssize(weights_) && weights_[step] == own.front()) candidates.push_back(step);
    }
    if (candidates.empty()) {
      result_.gaps.insert(Gap::unknown_checkpoint);
      for (Count step = steps_; step >= 0; --step) candidates.push_back(step);
    }
    const auto is_saved = [&](Count step) { return saved_after_.contains(step); };
    if (attempt.watch.facts.has("loads") && std::ranges::any_of(candidates, is_saved))
      std::erase_if(candidates, std::not_fn(is_saved));
    const Count step = *std::ranges::min_element(candidates, {}, [&](Count kept) {
      History tried = history;
      roll_back(tried, kept);
      std::ranges::move(history_of(attempt, names_, kept), std::back_inserter(tried));
      const ResumeResult counts = difference(rows_of(expected_), rows_of(tried));
      return counts.skipped + counts.reread;
    });
    if (step == 0 && steps_ > 0) result_.gaps.insert(Gap::resumed_from_scratch);
    return step;
  }

  const History& expected_;
  const RowNames& names_;
  ScriptResult& result_;
  std::vector<Count> weights_;  ///< After each number of surviving steps.
  std::set<Count> saved_after_;
  Count steps_ = 0;
};

}  // namespace

void judge_resume(const Attempt& uninterrupted, std::span<const Attempt> starts,
                  const RowNames& names, ScriptResult& result) {
  const History expected = history_of(uninterrupted, names, 0);
  Timeline timeline(expected, names, result);
  for (const Attempt& attempt : starts) timeline.add(attempt);
  History& found = timeline.history;
  if (uninterrupted.start.max_steps) roll_back(found, *uninterrupted.start.max_steps);

  ResumeResult counts = difference(rows_of(expected), rows_of(found));
  bool is_right = counts.skipped + counts.reread == 0;
  if (!is_right && (names.is_sample || names.by == RowNames::By::whole_row)) {
    if (!resumes_elsewhere(expected, found)) {
      result.gaps.insert(Gap::resume_by_counts);
      counts = difference_in_total(expected, found);
      const Count slack = starts.back().start.world_size == result.world_size || found.empty()
                              ? 0
                              : found.back().batch_rows * std::ssize(expected);
      is_right = counts.skipped + counts.reread <= slack || (slack > 0 && !expected.back().is_over);
    }
  } else if (!is_right) {
    is_right = every_epoch_is_whole(expected, found, names.total);
  }
  result.resume = counts;
  if (is_right || expected.empty()) return;
  for (const auto& [id, rows] : {std::pair(FindingId::resume_skips_rows, counts.skipped),
                                 std::pair(FindingId::resume_repeats_rows, counts.reread)}) {
    if (rows == 0) continue;
    Finding& finding = result.judgement.add(id, Severity::error, Cause::observed);
    finding.with(Fact::rows, rows);
    const auto resumed = std::ranges::find(found, true, &Trained::is_resumed);
    for (Count rank = 0; rank < starts.back().start.world_size; ++rank)
      add_site(finding.sites, rank, (resumed == found.end() ? expected[0] : *resumed).place,
               "a pass over the loader");
  }
}

}  // namespace lockstep::referee
