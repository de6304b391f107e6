#include "sim/explore/advise/advise.hpp"

#include "sim/explore/advise/growth.hpp"
#include "sim/explore/advise/hints.hpp"
#include "sim/explore/advise/moves.hpp"
#include "sim/explore/advise/search.hpp"
#include "sim/explore/judge_with.hpp"

namespace lockstep::explore {
namespace {

constexpr Count kFullWork = 24'000'000;
constexpr Count kBriefWork = 8'000'000;
constexpr Count kFewestChecks = 12;
constexpr std::size_t kMostOptions = 6;

constexpr EnumSet<UnknownReason> kForSimulate{UnknownReason::sessions, UnknownReason::restarts,
                                              UnknownReason::faults};

/// Fixes for restarts and sessions may change a checkpoint rule or a time, as hints do.
Advice advise_on_run(const Job& job, Advice advice) {
  const Policy policy = advice.judgement.policy;
  if (!(advice.judgement.unknown_reasons & kForSimulate).empty()) {
    advice.by = Runner::simulate;
    if (advice.judgement.errors().empty())
      advice.judgement = judge_with(advice.by, job.scenario(), policy);
  }
  advice.options = find_hints(job.scenario(), advice.judgement, retry_with(advice.by));
  constexpr KeySet kAcceptances{Key::max_unread, Key::max_repeated, Key::coverage};
  std::erase_if(advice.options,
                [&](const Fix& fix) { return !(fix.changed & kAcceptances).empty(); });
  std::ranges::stable_sort(advice.options, {}, &Fix::rows_wasted);
  return advice;
}

Job with_sources_joined(Job job) {
  join_sources(job);
  return job;
}

/// Tunes the settings of a fix's new loader, to waste fewer rows or stay safe as the data grows.
void set_up_best(const Job& before, Fix& fix, Trial& trial) {
  const Fix plain = fix;
  const Job job = with_sources_joined(Job(plain.scenario));
  for (const Move& move : loader_setting_moves(job)) {
    Fix tuned = plain;
    move.apply(tuned.scenario);
    const Job tuned_job = with_sources_joined(Job(tuned.scenario));
    const check::CheckResult* result = trial.check(tuned_job);
    if (result == nullptr || result->judgement.verdict() != Verdict::safe) continue;
    tuned.unread = result->pass.rows.unread;
    tuned.repeated = result->pass.rows.repeated;
    const bool saves_rows = tuned.rows_wasted() < fix.rows_wasted();
    if (!saves_rows && (tuned.rows_wasted() > fix.rows_wasted() || fix.growth.every_row_count))
      continue;
    tuned.growth = growth_of(tuned_job, trial);
    if (!tuned.growth.every_row_count && (!saves_rows || fix.growth.every_row_count)) continue;
    tuned.changed = changed_keys(before.scenario(), tuned.scenario);
    fix = std::move(tuned);
  }
}

/// Picks the smallest fix and the best that keep the loader or survive growth, then the cheapest.
std::vector<Fix> shortlist(std::vector<Fix> fixes) {
  if (fixes.empty()) return {};
  std::vector<bool> chosen(fixes.size());
  const auto choose = [&](auto wanted) {
    const auto first = std::ranges::find_if(fixes, wanted);
    if (first != fixes.end()) chosen[first - fixes.begin()] = true;
  };
  const auto lasts = [](const Fix& fix) { return fix.growth.every_row_count; };
  chosen[0] = true;
  chosen[std::ranges::min_element(fixes, {}, &Fix::size) - fixes.begin()] = true;
  choose(&Fix::keeps_loader);
  choose(lasts);
  choose([&](const Fix& fix) { return fix.keeps_loader() && lasts(fix); });

  auto room = static_cast<Count>(kMostOptions) - std::ranges::count(chosen, true);
  Count other_loaders = 0;
  std::vector<Fix> options;
  for (std::size_t i = 0; i < fixes.size(); ++i) {
    const bool yet_another_loader = !fixes[i].keeps_loader() && ++other_loaders > 2;
    if (chosen[i] || (!yet_another_loader && room-- > 0)) options.push_back(std::move(fixes[i]));
  }
  return options;
}

/// The search joins sources to save work, so each fix is checked again on the real sources.
bool holds_as_given(const Fix& fix, const Policy& policy, check::Checker& checker) {
  return checker.check(Job(fix.scenario), policy).judgement.verdict() == Verdict::safe;
}

}  // namespace

Advice advise(const Job& job, const Policy& policy, Effort effort, const Progress& progress) {
  check::Checker checker;
  const check::CheckResult& result = checker.check(job, policy);
  Advice advice{result.judgement};
  const Judgement& judgement = advice.judgement;
  if (judgement.verdict() == Verdict::safe ||
      judgement.unknown_reasons.contains(UnknownReason::depends_on_data))
    return advice;
  const bool brief = effort == Effort::brief;
  if (!job.scenario().restarts.empty() || !(judgement.unknown_reasons & kForSimulate).empty())
    return brief ? advice : advise_on_run(job, std::move(advice));
  advice.cut_short = brief && check_cost(job) > kBriefWork;
  if (advice.cut_short) return advice;

  Trial trial(job, policy, progress);
  if (const Finding* unread = judgement.find(FindingId::unread_rows);
      unread != nullptr && unread->cause == Cause::batch_limit) {
    trial.excused_rows = (*unread)[Fact::rows];
  }
  const Count cost = std::min(check_cost(with_sources_joined(job)), policy.budget);
  const Count work = brief ? kBriefWork : std::max(kFullWork, saturating_mul(cost, kFewestChecks));
  trial.allow(work);
  std::vector<Fix> fixes = search_fixes(job, result, trial);
  advice.cut_short = trial.ran_out();
  for (Fix& fix : fixes) {
    trial.allow(work / std::min<Count>(std::ssize(fixes), kMostOptions));
    fix.growth = growth_of(with_sources_joined(Job(fix.scenario)), trial);
    if (!fix.keeps_loader()) set_up_best(job, fix, trial);
  }
  std::ranges::stable_sort(fixes, cheaper);
  advice.options = shortlist(std::move(fixes));
  std::erase_if(advice.options,
                [&](const Fix& fix) { return !holds_as_given(fix, policy, checker); });
  for (Fix& option : advice.options)
    find_first_failure(with_sources_joined(Job(option.scenario)), trial, option.growth);
  return advice;
}

}  // namespace lockstep::explore
