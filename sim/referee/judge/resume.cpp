#include "sim/referee/judge/resume.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "sim/referee/judge/checkpoints.hpp"
#include "sim/referee/judge/resumed_rows.hpp"
#include "sim/referee/judge/sites.hpp"

namespace lockstep::referee {
namespace {

/// A schedule may work out one rate in two ways, which round differently.
constexpr double kRateTolerance = 1e-6;

bool have_same_rates(const JobState& one, const JobState& other) {
  const auto are_close = [](double a, double b) {
    return std::abs(a - b) <= kRateTolerance * std::max(a, b);
  };
  return !one.rates || !other.rates ||
         std::ranges::equal(*one.rates, *other.rates, [&](const auto& own, const auto& theirs) {
           return std::ranges::equal(own, theirs, are_close);
         });
}

bool have_same_weights(const JobState& one, const JobState& other) {
  return one.weights == other.weights;
}

/// The first step at which two runs differ, among those that both took.
std::optional<Count> first_difference(const std::vector<JobState>& one,
                                      const std::vector<JobState>& other, const auto& are_same) {
  const auto [own, theirs] = std::ranges::mismatch(one, other, are_same);
  return own == one.end() || theirs == other.end() ? std::nullopt
                                                   : std::optional(own - one.begin());
}

/// A restart's own arguments may say where to resume from. One that is a number is a new setting.
bool changes_settings(const ScriptRestart& restart) {
  static const std::regex kNumber("(^|=)[-+]?[.\\d]+(e[-+]?\\d+)?$");
  return std::ranges::any_of(
      restart.args, [](const std::string& word) { return std::regex_search(word, kNumber); });
}

class ResumeJudge {
 public:
  ResumeJudge(const Played& uninterrupted, std::span<const Played> starts, Expectation expected,
              ScriptResult& result)
      : uninterrupted_(uninterrupted),
        starts_(starts),
        expected_(std::move(expected)),
        result_(result) {
    for (const ScriptPass& pass : uninterrupted.passes) {
      if (pass.mode == Mode::train && pass.ranks.front().skips_first)
        lags_ |= pass.ranks.front().used == pass.ranks.front().delivered;
    }
    wanted_.add(uninterrupted, expected_.names, 0, lags_);
  }

  void judge() {
    timeline_.add(starts_[0].record, 0);
    found_.add(starts_[0], expected_.names, 0, lags_);
    History beginning = wanted_;
    beginning.roll_back(timeline_.steps());
    const bool fresh_rows_agree = beginning.rows() == found_.rows();
    for (const Played& restart : starts_.subspan(1)) {
      if (!follow(restart)) return;
    }
    if (uninterrupted_.record.was_stopped()) {
      const Count steps = std::min(uninterrupted_.record.most_steps(), timeline_.steps());
      found_.roll_back(steps);
      if (starts_.back().record.was_stopped()) wanted_.roll_back(steps);
    }
    Conclusions of_rows;
    result_.resume = judge_resumed_rows(wanted_, found_, expected_, fresh_rows_agree, of_rows);
    const bool rows_are_right = of_rows.judgement.findings.empty();
    if (!rows_are_right && resumes_after_gap()) {
      result_.resume.reset();
      result_.fall_short(Gap::resume_after_gap);
    } else {
      result_.absorb(std::move(of_rows));
    }
    judge_course(rows_are_right);
    result_.shown[Check::resume] =
        fmt::format("The job resumed from optimizer step {} and went on as before.",
                    fmt::join(resumed_from_, ", then "));
  }

 private:
  /// Keeps the steps that the restart's checkpoint holds, and adds its own.
  bool follow(const Played& restart) {
    const Timeline::Resumption resumption = timeline_.resumption_of(restart.record);
    if (!resumption.step) {
      result_.fall_short(Gap::unknown_checkpoint);
      return false;
    }
    Count kept = *resumption.step;
    if (kept == 0) {
      if (!resumption.read_step || !takes_only_the_later_steps(restart)) {
        result_.fall_short(saves_anything(uninterrupted_.record) ? Gap::nothing_resumed
                                                                 : Gap::nothing_saved);
        return false;
      }
      kept = *resumption.read_step;
      report(restart, Severity::error, Cause::lost_weights, kept);
    } else if (!resumption.has_its_weights) {
      report(restart, Severity::warning, Cause::other_weights, kept);
    }
    judge_optimizers(restart, kept);
    timeline_.add(restart.record, kept);
    found_.roll_back(kept);
    found_.add(restart, expected_.names, kept, lags_);
    resumed_from_.push_back(kept);
    return true;
  }

  bool takes_only_the_later_steps(const Played& restart) const {
    return restart.record.world_size() == uninterrupted_.record.world_size() &&
           restart.record.most_steps() < uninterrupted_.record.most_steps() &&
           !restart.record.was_halted();
  }

  void judge_optimizers(const Played& restart, Count kept) {
    const std::vector<JobState> own = states_of(restart.record);
    const std::vector<JobState>& before = timeline_.states();
    if (own.empty() || kept >= std::ssize(before)) return;
    const std::vector<Checksum>& saved = before[kept].optimizers;
    const std::vector<Checksum>& loaded = own[0].optimizers;
    const auto is_empty = [](const std::vector<Checksum>& sums) {
      return std::ranges::count(sums, 0U) == std::ssize(sums);
    };
    // Another number of ranks shards the state in another way, which changes its sums.
    if (saved.size() == loaded.size() ? saved != loaded : is_empty(loaded) && !is_empty(saved))
      report(restart, Severity::error, Cause::lost_optimizer, kept);
  }

  bool resumes_after_gap() const {
    return std::ranges::any_of(wanted_.passes, [&](const TrainedPass& pass) {
      return pass.gap_step && *pass.gap_step < resumed_from_.back();
    });
  }

  /// Compares the learning rates and the weights of each step, where two fresh runs agree on them.
  void judge_course(bool rows_are_right) {
    const auto has_other_shape = [&](const Played& start) {
      return start.record.world_size() != uninterrupted_.record.world_size();
    };
    if (std::ranges::any_of(starts_, has_other_shape) ||
        std::ranges::any_of(result_.job.restarts, changes_settings))
      return result_.fall_short(Gap::rates_not_compared);
    const std::vector<JobState> wanted = states_of(uninterrupted_.record);
    const std::vector<JobState> fresh = states_of(starts_[0].record);
    const std::vector<JobState>& found = timeline_.states();
    const auto other_weights = first_difference(wanted, found, have_same_weights);
    if (const auto step = first_difference(wanted, found, have_same_rates)) {
      // Other rows move the ends of epochs, and other weights move a plateau.
      const bool may_follow =
          !rows_are_right || (other_weights && other_weights <= step &&
                              uninterrupted_.record.facts.has("rates_follow_the_loss"));
      const bool is_at_resume = std::ranges::count(resumed_from_, *step) > 0;
      if (!first_difference(wanted, fresh, have_same_rates) &&
          (!may_follow || (is_at_resume && other_weights > step))) {
        const std::string rates =
            fmt::format("{:g} in place of {:g}", fmt::join(found[*step].rates->front(), " and "),
                        fmt::join(wanted[*step].rates->front(), " and "));
        report(starts_.back(), Severity::error, Cause::lost_rates, *step, rates);
      }
    }
    if (other_weights && rows_are_right && !first_difference(wanted, fresh, have_same_weights))
      report(starts_.back(), Severity::warning, Cause::other_weights, *other_weights - 1);
  }

  /// `step` is the first optimizer step that goes wrong, from 0.
  void report(const Played& restart, Severity severity, Cause cause, Count step,
              std::string detail = "") {
    Finding finding(FindingId::resume_loses_state, severity, cause);
    finding.with(Fact::optimizer_step, step + 1).detail = std::move(detail);
    for (Count rank = 0; rank < restart.record.world_size(); ++rank)
      add_site(finding.sites, rank, restart.record.ranks[rank].step_place, "optimizer step");
    result_.add(std::move(finding));
  }

  const Played& uninterrupted_;
  std::span<const Played> starts_;
  Expectation expected_;
  ScriptResult& result_;
  bool lags_ = false;  ///< The script fetches one batch ahead; see PassLog::lags.
  History wanted_;
  History found_;
  Timeline timeline_;
  std::vector<Count> resumed_from_;
};

}  // namespace

void judge_resume(const Played& uninterrupted, std::span<const Played> starts,
                  const std::optional<Expectation>& expected, ScriptResult& result) {
  if (!std::ranges::all_of(uninterrupted.passes, &ScriptPass::fits))
    return result.fall_short(Gap::too_many_resumed_rows);
  ResumeJudge(uninterrupted, starts, expected.value_or(Expectation()), result).judge();
}

}  // namespace lockstep::referee
