#include "reports/verbs/fuzz_report.hpp"

#include <iterator>

#include "reports/figures/case_figures.hpp"
#include "reports/html/gallery.hpp"
#include "reports/html/parts.hpp"
#include "reports/verbs/mix_section.hpp"
#include "reports/verbs/sections.hpp"
#include "sim/base/text.hpp"
#include "sim/model/loaders/strategy.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::reports {
namespace {

using fmt::format;

std::string message(const fuzz::Failure& failure) {
  if (!failure.detail.empty()) return capitalised(failure.detail) + ".";
  const Finding* finding = failure.judgement.find(named<FindingId>("finding", failure.id));
  return finding != nullptr ? message_of(*finding, failure.scenario).message : "";
}

std::string replay_words(const fuzz::Failure& failure) {
  if (failure.function.empty()) return shell_command(failure.replay);
  std::string call = format("lockstep.fuzz({}, replay=True", failure.function);
  for (const Key key : failure.scenario.given) {
    const Value value = info(key).write(failure.scenario);
    call += format(", {}={}", info(key).name,
                   value.as_bool() != nullptr ? capitalised(to_json(value)) : to_json(value));
  }
  if (std::ranges::count(failure.replay, "--promises") > 0) call += ", promises=True";
  return call + ")";
}

std::string failure_text(const fuzz::Failure& failure) {
  std::string text =
      format("{}, first seen in case {}\n{}  {}\n", failure.id, number(failure.found_after),
             paragraph("  ", message(failure)), replay_words(failure));
  return failure.saved_as.empty() ? text
                                  : format("{}  Saved as {}\n", text, printable(failure.saved_as));
}

std::string headline_of(const fuzz::FuzzGoal& goal, const fuzz::CampaignResult& result) {
  const std::string cases =
      counted(result.cases, "case") + (result.interrupted ? ", until it was interrupted" : "");
  if (result.verdict() == Verdict::unknown) {
    return result.interrupted
               ? format("UNKNOWN: the campaign was interrupted after {}, and did not finish",
                        counted(result.cases, "case"))
               : "UNKNOWN: no case was judged";
  }
  if (!result.failures.empty()) {
    return format(
        "FOUND: {} in {}",
        goal.find ? result.failures[0].id : counted(std::ssize(result.failures), "failure"), cases);
  }
  return format("NOTHING FOUND: no {} in {}", goal.find ? name_of(*goal.find) : "failure", cases);
}

std::string edges_text(const fuzz::CampaignResult& result) {
  if (result.edges.empty()) return "";
  std::vector<std::string> missed;
  const fuzz::CampaignResult::EdgeCount* rarest = nullptr;
  for (const auto& edge : result.edges) {
    if (edge.cases == 0) missed.emplace_back(edge.name);
    if (edge.cases > 0 && (rarest == nullptr || edge.cases < rarest->cases)) rarest = &edge;
  }
  std::string text = format("Reached {} of {}", result.edges.size() - missed.size(),
                            counted(std::ssize(result.edges), "edge condition"));
  if (rarest != nullptr)
    text += format("; the rarest was {}, in {}", rarest->name, counted(rarest->cases, "case"));
  return "\n" + paragraph("", text + ".") +
         (missed.empty() ? "" : paragraph("Never reached: ", listed(missed) + "."));
}

Assumptions goal_assumptions(const fuzz::FuzzGoal& goal) {
  const std::string planner = !goal.subject.empty()  ? "the subject " + in_quotes(goal.subject)
                              : !goal.mutant.empty() ? "the mutant " + goal.mutant
                              : goal.fixed.strategy == "all" ? "every strategy"
                              : goal.fixed.strategy.empty()
                                  ? "reference, as no strategy was named; or a ring"
                                  : goal.fixed.strategy;
  const std::string sought =
      goal.find ? format(
                      "{} as an error. Step limits, declared_steps and allowances are not drawn, "
                      "but kept if given",
                      name_of(*goal.find))
      : !goal.subject.empty()
          ? (goal.of_rings || goal.fixed.elements
                 ? "chunks that leave some rank without the whole sum"
             : goal.every_promise ? "a break of any promise"
                                  : "a break of the first eight promises")
          : "a broken promise, or checker, simulator and row-by-row model that disagree";
  return {{"loader", planner}, {"sought", sought}, {"seed", std::to_string(goal.fixed.seed)}};
}

/// What a subject was given, and what it never was.
std::string reach_text(const fuzz::CampaignResult& result) {
  std::vector<std::string> ranges;
  ranges.reserve(result.drawn.size());
  for (const auto& [name, range] : result.drawn)
    ranges.push_back(format("{} {} to {}", name, number(range.first), number(range.second)));
  std::string text =
      ranges.empty() ? "" : paragraph("", format("The cases had {}.", listed(ranges)));
  if (!result.ended_by_subject) return text;
  return text + paragraph("", format("The subject's error ended the campaign, so {} went untried, "
                                     "and other failures may lie there.",
                                     result.untried ? counted(*result.untried, "case")
                                                    : "the rest of its time"));
}

std::string fuzz_text(const fuzz::FuzzGoal& goal, const fuzz::CampaignResult& result) {
  std::string text = headline_of(goal, result) + "\n";
  for (const fuzz::Failure& failure : result.failures)
    text += "\n" + failure_text(failure) + mix_text(failure.scenario);
  if (result.failures.empty() && goal.fixed.mix_rows) text += mix_text(goal.fixed);
  if (!goal.find || result.failures.empty()) text += edges_text(result) + reach_text(result);
  if (result.invalid > 0)
    text += format("{} not valid or past a limit, and not judged.\n",
                   counted(result.invalid, "case") + (result.invalid == 1 ? " was" : " were"));
  return text + assumptions_text(goal_assumptions(goal));
}

/// A mutant's figures show lockstep's own code, and a note says so.
Markup failure_html(const fuzz::Failure& failure, const explore::Replay& replay, bool of_mutant) {
  Markup html =
      markup("<p>{}</p>", shortened(message(failure), 4000)) + command_html(replay_words(failure));
  if (!failure.saved_as.empty())
    html += markup("<p>Saved as <code>{}</code></p>", failure.saved_as);
  const Markup figures = case_figures(replay);
  if (of_mutant && !figures.empty())
    html += markup(
        "<p class=\"note\">For comparison, what lockstep's own code makes of this case:</p>");
  return html + figures;
}

Markup fuzz_html(const fuzz::FuzzGoal& goal, const fuzz::CampaignResult& result,
                 FailureReplay replay_of) {
  Gallery gallery;
  for (const fuzz::Failure& failure : result.failures) {
    const std::string when = "first seen in case " + number(failure.found_after);
    gallery.add({Verdict::unsafe, "found", failure.id, when}, [&] {
      return failure_html(failure, replay_of(goal, failure), !goal.mutant.empty());
    });
  }
  const std::string edges =
      goal.find && !result.failures.empty() ? "" : edges_text(result) + reach_text(result);
  return banner(result.verdict(), headline_of(goal, result)) +
         tiles({{number(result.cases - result.invalid), "judged"},
                {number(result.invalid), "not valid, or past a limit"},
                {number(std::ssize(result.failures)), "found, and shrunk"}}) +
         gallery.html() + markup("<p>{}</p>", edges) + assumptions_html(goal_assumptions(goal));
}

void write_failure(JsonWriter& json, const fuzz::Failure& failure) {
  json.object([&] {
    json.field("id", failure.id);
    json.field("message", message(failure));
    json.field("found_after", failure.found_after);
    json.field("scenario", to_value(failure.scenario));
    json.field("replay", replay_words(failure));
    if (!failure.saved_as.empty()) json.field("saved_as", failure.saved_as);
  });
}

void write_campaign(JsonWriter& json, const fuzz::FuzzGoal& goal,
                    const fuzz::CampaignResult& result) {
  json.field("verdict", name_of(result.verdict()));
  json.field("cases", result.cases);
  json.field("invalid", result.invalid);
  json.field("interrupted", result.interrupted);
  json.key("failures").array(result.failures, [&](const fuzz::Failure& failure) {
    write_failure(json, failure);
  });
  if (result.ended_by_subject)
    json.field("untried", result.untried ? Value(*result.untried) : Value());
  if (!result.drawn.empty()) {
    json.key("drawn").object([&] {
      for (const auto& [name, range] : result.drawn)
        json.key(name).value({range.first, range.second});
    });
  }
  json.key("edges").object([&] {
    for (const auto& [name, cases] : result.edges) json.field(name, cases);
  });
  write_assumptions(json, goal_assumptions(goal));
}

/// One case, so that CI sees the same one whether it passes or fails.
std::vector<Case> fuzz_cases(const fuzz::FuzzGoal& goal, const fuzz::CampaignResult& result) {
  return {
      {.status = result.verdict() == Verdict::safe ? Case::Status::passed : Case::Status::failed,
       .verdict = result.verdict(),
       .summary = headline_of(goal, result),
       .details = fuzz_text(goal, result)}};
}

std::string mutants_headline(const fuzz::MutantsResult& result) {
  const std::string mutants = counted(std::ssize(result.campaigns), "mutant");
  if (result.verdict() == Verdict::unknown)
    return format("UNKNOWN: the campaign was interrupted after {}, and did not finish", mutants);
  return result.survivors() == 0 ? "CAUGHT: all " + mutants
                                 : format("SURVIVED: {} of {}", result.survivors(), mutants);
}

std::string mutants_text(const fuzz::MutantsResult& result) {
  std::vector<std::vector<std::string>> rows{{"mutant", "cases", "caught as", "what it does"}};
  for (const auto& [mutant, campaign] : result.campaigns) {
    rows.push_back({std::string(mutant->name), number(campaign.cases),
                    campaign.failures.empty() ? "SURVIVED" : campaign.failures[0].id,
                    std::string(mutant->about)});
  }
  return format("{}\n\n{}", mutants_headline(result), columns("  ", rows));
}

Markup mutants_html(const fuzz::MutantsResult& result, FailureReplay replay_of) {
  Gallery gallery;
  for (const auto& planted : result.campaigns) {
    const std::vector<fuzz::Failure>& failures = planted.second.failures;
    const bool caught = !failures.empty();
    gallery.add({caught ? Verdict::safe : Verdict::unsafe, caught ? "caught" : "survived",
                 planted.first->name, planted.first->about},
                [&] {
                  Markup tried = markup("<p>Tried {}.</p>", counted(planted.second.cases, "case"));
                  if (!caught) return tried;
                  return tried + failure_html(failures[0], replay_of({}, failures[0]), true);
                });
  }
  return banner(result.verdict(), mutants_headline(result)) + gallery.html();
}

void write_mutants(JsonWriter& json, const fuzz::MutantsResult& result) {
  Count cases = 0;
  for (const auto& tried : result.campaigns) cases += tried.second.cases;
  json.field("verdict", name_of(result.verdict()));
  json.field("cases", cases);
  json.field("survivors", result.survivors());
  json.field("interrupted", result.interrupted);
  json.key("mutants").array(result.campaigns, [&](const auto& planted) {
    json.object([&] {
      json.field("name", planted.first->name);
      json.field("part", name_of(planted.first->part));
      json.field("caught", !planted.second.failures.empty());
      json.field("cases", planted.second.cases);
      json.key("failures").array(planted.second.failures, [&](const fuzz::Failure& failure) {
        write_failure(json, failure);
      });
    });
  });
}

}  // namespace

Report fuzz_report(const fuzz::FuzzGoal& goal, const fuzz::CampaignResult& result,
                   FailureReplay replay_of) {
  return {.text = [&] { return fuzz_text(goal, result); },
          .json = [&](JsonWriter& json) { write_campaign(json, goal, result); },
          .cases = [&] { return fuzz_cases(goal, result); },
          .html = [&, replay_of] { return fuzz_html(goal, result, replay_of).html; }};
}

Report mutants_report(const fuzz::MutantsResult& result, FailureReplay replay_of) {
  return {.text = [&] { return mutants_text(result); },
          .json = [&](JsonWriter& json) { write_mutants(json, result); },
          .cases =
              [&] {
                std::vector<Case> cases;
                cases.reserve(result.campaigns.size());
                for (const auto& [mutant, campaign] : result.campaigns) {
                  const bool caught = !campaign.failures.empty();
                  cases.push_back({.name = std::string(mutant->name),
                                   .status = caught ? Case::Status::passed : Case::Status::failed,
                                   .verdict = caught ? Verdict::safe : Verdict::unsafe,
                                   .summary = format("{} {}", caught ? "caught in" : "survived",
                                                     counted(campaign.cases, "case"))});
                }
                if (result.interrupted) {
                  cases.push_back({.status = Case::Status::failed,
                                   .verdict = Verdict::unknown,
                                   .summary = "the campaign was interrupted"});
                }
                return cases;
              },
          .html = [&, replay_of] { return mutants_html(result, replay_of).html; }};
}

}  // namespace lockstep::reports
