#include "sim/referee/judge/checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/referee/judge/files.hpp"

namespace lockstep::referee {
namespace {

using Status = CheckStatus::Status;

struct GapInfo {
  Check check;
  bool blocks;
  std::string_view sentence;
};

constexpr std::array kGaps{
#define GAP(id, check, blocks, sentence) GapInfo{Check::check, blocks, sentence},
#include "sim/referee/judge/gaps.def"
#undef GAP
};

constexpr std::array kAllowances{
#define ALLOWANCE(id, name, sentence) std::pair<std::string_view, std::string_view>(name, sentence),
#include "sim/referee/judge/allowances.def"
#undef ALLOWANCE
};

Check check_of_id(FindingId id) {
  switch (id) {
    case FindingId::replicas_diverge: return Check::weights;
    case FindingId::resume_skips_rows:
    case FindingId::resume_repeats_rows:
    case FindingId::resume_loses_state: return Check::resume;
    case FindingId::file_race:
    case FindingId::needs_shared_disk: return Check::files;
    case FindingId::partners_differ:
    case FindingId::empty_pass:
    case FindingId::wrong_length:
    case FindingId::unread_rows:
    case FindingId::repeated_rows:
    case FindingId::same_order: return Check::rows;
    default: return Check::collectives;
  }
}

std::string why_not_applicable(Check check) {
  switch (check) {
    case Check::weights: return "The job does not train.";
    case Check::resume: return "No --restarts were given.";
    case Check::rare_events: return "The job does nothing that one could strike.";
    default: return "The job has none.";
  }
}

CheckStatus status_of(const ScriptResult& result, Check check) {
  for (const Finding& finding : result.judgement.findings) {
    const bool is_fault = finding.severity == Severity::error || finding.allowed;
    if (is_fault && check_of(finding) == check) return {Status::failed};
  }
  for (const auto& [gap, detail] : result.gaps) {
    if (check_of(gap) == check && blocks(gap))
      return {Status::not_checked, sentence_of(gap, detail)};
  }
  if (!has_ended(result.outcome) && (check != Check::resume || !result.job.restarts.empty()))
    return {Status::not_checked, "The job did not run to its end."};
  const auto shown = result.shown.find(check);
  if (shown == result.shown.end()) return {Status::not_applicable, why_not_applicable(check)};
  return {Status::passed, shown->second};
}

/// The flag that asks for a check, if the user has given one.
std::string flag_for(const ScriptJob& job, Check check) {
  if (check == Check::resume && !job.restarts.empty()) return "--restarts";
  if (check == Check::rows && job.max_unread) return "--max-unread";
  if (check == Check::rare_events && job.inject &&
      std::ranges::any_of(*job.inject,
                          [](const Injection& each) { return each.rank.has_value(); }) &&
      job.requires_asked_checks)
    return "--inject";
  if (check == Check::rows && job.max_repeated) return "--max-repeated";
  for (const FindingId id : job.policy.deny) {
    if (check_of_id(id) == check) return fmt::format("--deny {}", name_of(id));
  }
  return "";
}

void require_asked_checks(ScriptResult& result) {
  const ScriptJob& job = result.job;
  for (const auto& [check, made] : result.checks) {
    const std::string flag = flag_for(job, check);
    // A campaign tries restarts at any step, of which some come too early or too late.
    const bool is_excused =
        check == Check::resume && !job.requires_asked_checks &&
        (result.has(Gap::restart_not_reached) || result.has(Gap::nothing_resumed));
    const bool finds_repeats =
        flag == "--max-repeated" && made.reason == sentence_of(Gap::no_whole_pass, "");
    const bool is_sample = check == Check::rows && flag.starts_with("--max") &&
                           result.allowances.contains(Allowance::sampling) &&
                           made.status == Status::passed;
    if (flag.empty() || is_excused || finds_repeats) continue;
    if (made.status == Status::not_checked || is_sample) {
      return result.give_up(
          UnknownReason::not_checked,
          fmt::format("{} asks for the check of {}. {}", flag, name_of(check),
                      is_sample ? "A loader draws its rows at random, so they have no count."
                                : made.reason));
    }
  }
}

}  // namespace

void Conclusions::give_up(UnknownReason reason, std::string why) {
  if (!judgement.unknown_reasons.empty()) return;  // The first reason leads to the others.
  judgement.unknown_reasons.insert(reason);
  judgement.unobserved = std::move(why);
}

void Conclusions::absorb(Conclusions other) {
  for (const UnknownReason reason : std::exchange(other.judgement.unknown_reasons, {}))
    give_up(reason, other.judgement.unobserved);
  judgement.absorb(std::move(other.judgement));
  allowances = allowances | other.allowances;
  gaps.merge(other.gaps);
  shown.merge(other.shown);
}

std::string_view id_of(Allowance allowance) {
  return kAllowances[static_cast<std::size_t>(allowance)].first;
}

std::string_view sentence_of(Allowance allowance) {
  return kAllowances[static_cast<std::size_t>(allowance)].second;
}

std::string sentence_of(Gap gap, const std::string& detail) {
  return fmt::format(fmt::runtime(kGaps[static_cast<std::size_t>(gap)].sentence), detail);
}

bool blocks(Gap gap) { return kGaps[static_cast<std::size_t>(gap)].blocks; }

Check check_of(Gap gap) { return kGaps[static_cast<std::size_t>(gap)].check; }

Check check_of(const Finding& finding) {
  return finding.injected.empty() ? check_of_id(finding.id) : Check::rare_events;
}

void conclude(ScriptResult& result) {
  constexpr FindingIds kCauses{FindingId::unequal_steps, FindingId::small_batch,
                               FindingId::empty_pass,    FindingId::file_race,
                               FindingId::wrong_device,  FindingId::partners_differ};
  Judgement& judgement = result.judgement;
  judgement.conclude(result.job.policy);
  fold_crash_into_race(judgement);
  std::ranges::stable_partition(judgement.findings, [&](const Finding& finding) {
    return finding.severity == Severity::error && kCauses.contains(finding.id);
  });
  for (std::size_t check = 0; check < kNames<Check>.size(); ++check)
    result.checks[static_cast<Check>(check)] = status_of(result, static_cast<Check>(check));
  if (judgement.verdict() == Verdict::safe) require_asked_checks(result);
}

}  // namespace lockstep::referee
