#include "sim/advise/advise.hpp"

#include "sim/advise/moves.hpp"
#include "sim/advise/outlook.hpp"
#include "sim/advise/search.hpp"

namespace lockstep {
namespace {

constexpr Count kFullWork = 24'000'000;
constexpr Count kBriefWork = 8'000'000;
constexpr Count kFewestChecks = 12;
constexpr std::size_t kMostOptions = 6;

/// No change that advice may make settles these, so no change can be called safe.
constexpr EnumSet<Doubt> kBeyondAdvice{Doubt::sessions, Doubt::restarts, Doubt::faults,
                                       Doubt::depends_on_data};

Job with_sources_joined(Job job) {
  join_sources(job);
  return job;
}

/// Whoever changes loader may as well set it up best: to lose fewer rows, or else to last.
void set_up_best(const Job& before, Remedy& remedy, Trial& trial) {
  const Remedy plain = remedy;
  const Job job = with_sources_joined(Job(plain.scenario));
  for (const Move& move : loader_setting_moves(job)) {
    Remedy tuned = plain;
    move.apply(tuned.scenario);
    const Job tuned_job = with_sources_joined(Job(tuned.scenario));
    const CheckResult* result = trial.check(tuned_job);
    if (result == nullptr || result->judgement.verdict() != Verdict::safe) continue;
    tuned.unread = result->pass.rows.unread;
    tuned.repeated = result->pass.rows.repeated;
    const bool saves_rows = tuned.rows_wasted() < remedy.rows_wasted();
    if (!saves_rows &&
        (tuned.rows_wasted() > remedy.rows_wasted() || remedy.outlook.every_row_count))
      continue;
    tuned.outlook = outlook_of(tuned_job, trial);
    if (!tuned.outlook.every_row_count && (!saves_rows || remedy.outlook.every_row_count)) continue;
    tuned.changed = changed_keys(before.scenario(), tuned.scenario);
    remedy = std::move(tuned);
  }
}

/// The cheapest of all, and of each sort that someone would look for; then the next cheapest.
std::vector<Remedy> shortlist(std::vector<Remedy> remedies) {
  if (remedies.empty()) return {};
  std::vector<bool> chosen(remedies.size());
  const auto choose = [&](auto wanted) {
    const auto first = std::ranges::find_if(remedies, wanted);
    if (first != remedies.end()) chosen[first - remedies.begin()] = true;
  };
  const auto lasts = [](const Remedy& remedy) { return remedy.outlook.every_row_count; };
  chosen[0] = true;
  chosen[std::ranges::min_element(remedies, {}, &Remedy::size) - remedies.begin()] = true;
  choose(&Remedy::keeps_loader);
  choose(lasts);
  choose([&](const Remedy& remedy) { return remedy.keeps_loader() && lasts(remedy); });

  auto room = static_cast<Count>(kMostOptions) - std::ranges::count(chosen, true);
  Count other_loaders = 0;
  std::vector<Remedy> options;
  for (std::size_t i = 0; i < remedies.size(); ++i) {
    const bool yet_another_loader = !remedies[i].keeps_loader() && ++other_loaders > 2;
    if (chosen[i] || (!yet_another_loader && room-- > 0)) options.push_back(std::move(remedies[i]));
  }
  return options;
}

/// The search joined sources to save work. What is offered is checked just as it stands.
bool holds_as_given(const Remedy& remedy, const Policy& policy, Checker& checker) {
  return checker.check(Job(remedy.scenario), policy).judgement.verdict() == Verdict::safe;
}

}  // namespace

Advice advise(const Job& job, const Policy& policy, Effort effort, const Progress& progress) {
  Checker checker;
  const CheckResult& result = checker.check(job, policy);
  Advice advice{result.judgement};
  const Judgement& judgement = advice.judgement;
  if (judgement.verdict() == Verdict::safe || !(judgement.doubts & kBeyondAdvice).empty())
    return advice;
  const bool brief = effort == Effort::brief;
  advice.cut_short = brief && check_cost(job) > kBriefWork;
  if (advice.cut_short) return advice;

  Trial trial(job, policy, progress);
  if (const Finding* unread = judgement.find(FindingId::unread_rows);
      unread != nullptr && unread->cause == Cause::step_limit) {
    trial.excused_rows = (*unread)[Fact::rows];
  }
  const Count cost = std::min(check_cost(with_sources_joined(job)), policy.budget);
  const Count work = brief ? kBriefWork : std::max(kFullWork, saturating_mul(cost, kFewestChecks));
  trial.allow(work);
  std::vector<Remedy> remedies = search_remedies(job, result, trial);
  advice.cut_short = trial.ran_out();
  for (Remedy& remedy : remedies) {
    trial.allow(work / std::min<Count>(std::ssize(remedies), kMostOptions));
    remedy.outlook = outlook_of(with_sources_joined(Job(remedy.scenario)), trial);
    if (!remedy.keeps_loader()) set_up_best(job, remedy, trial);
  }
  std::ranges::stable_sort(remedies, cheaper);
  advice.options = shortlist(std::move(remedies));
  std::erase_if(advice.options,
                [&](const Remedy& remedy) { return !holds_as_given(remedy, policy, checker); });
  for (Remedy& option : advice.options)
    find_first_failure(with_sources_joined(Job(option.scenario)), trial, option.outlook);
  return advice;
}

}  // namespace lockstep
