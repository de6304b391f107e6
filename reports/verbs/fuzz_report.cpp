#include "reports/verbs/fuzz_report.hpp"

#include <iterator>

#include "reports/figures/case_figures.hpp"
#include "reports/html/gallery.hpp"
#include "reports/html/parts.hpp"
#include "reports/verbs/sections.hpp"
#include "sim/scenario/keys.hpp"
#include "sim/strategies/strategy.hpp"
#include "sim/support/text.hpp"

namespace lockstep {
namespace {

using fmt::format;

std::string message(const Failure& failure) {
  if (!failure.detail.empty()) return capitalised(failure.detail) + ".";
  const Finding* finding = failure.judgement.find(named<FindingId>("finding", failure.id));
  return finding != nullptr ? word(*finding, failure.scenario).message : "";
}

std::string replay_words(const Failure& failure) {
  if (failure.function.empty()) return shell_command(failure.replay);
  std::string call = format("lockstep.fuzz({}, replay=True", failure.function);
  for (const Key key : failure.scenario.given) {
    const Value value = info(key).write(failure.scenario);
    call += format(", {}={}", info(key).name,
                   value.as_bool() != nullptr ? capitalised(to_json(value)) : to_json(value));
  }
  return call + ")";
}

std::string failure_text(const Failure& failure) {
  std::string text =
      format("{}, first seen in case {}\n{}  {}\n", failure.id, number(failure.found_after),
             paragraph("  ", message(failure)), replay_words(failure));
  return failure.saved_as.empty() ? text
                                  : format("{}  Saved as {}\n", text, printable(failure.saved_as));
}

std::string headline_of(const Hunt& hunt, const CampaignResult& result) {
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
        hunt.find ? result.failures[0].id : counted(std::ssize(result.failures), "failure"), cases);
  }
  return format("NOTHING FOUND: no {} in {}", hunt.find ? name_of(*hunt.find) : "failure", cases);
}

std::string edges_text(const CampaignResult& result) {
  if (result.edges.empty()) return "";
  std::vector<std::string> missed;
  const CampaignResult::EdgeCount* rarest = nullptr;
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

Assumptions hunt_assumptions(const Hunt& hunt) {
  const std::string planner = !hunt.subject.empty()  ? "the subject " + in_quotes(hunt.subject)
                              : !hunt.mutant.empty() ? "the mutant " + hunt.mutant
                              : hunt.fixed.strategy == "all" ? "every strategy"
                              : hunt.fixed.strategy.empty()
                                  ? "reference, as no strategy was named; or a ring"
                                  : hunt.fixed.strategy;
  const std::string sought =
      hunt.find ? format(
                      "{} as an error. Step limits, declared_steps and row budgets are not drawn, "
                      "but kept if given",
                      name_of(*hunt.find))
      : !hunt.subject.empty()
          ? "a break of the first eight promises"
          : "a broken promise, or checker, simulator and row-by-row model that disagree";
  return {{"loader", planner}, {"sought", sought}, {"seed", std::to_string(hunt.fixed.seed)}};
}

std::string fuzz_text(const Hunt& hunt, const CampaignResult& result) {
  std::string text = headline_of(hunt, result) + "\n";
  for (const Failure& failure : result.failures) text += "\n" + failure_text(failure);
  if (!hunt.find || result.failures.empty()) text += edges_text(result);
  if (result.invalid > 0)
    text += format("{} not valid or past a limit, and not judged.\n",
                   counted(result.invalid, "case") + (result.invalid == 1 ? " was" : " were"));
  return text + assumptions_text(hunt_assumptions(hunt));
}

/// Only lockstep's own planners can be drawn, so a note says when the failure was another's.
Markup failure_html(const Failure& failure, bool of_another) {
  constexpr Policy kPolicy{.budget = 20'000'000};
  Markup html =
      markup("<p>{}</p>", shortened(message(failure), 4000)) + command_html(replay_words(failure));
  if (!failure.saved_as.empty())
    html += markup("<p>Saved as <code>{}</code></p>", failure.saved_as);
  if (failure.id == "internal-error") return html;  // Drawing it would fail in the same way.
  Scenario drawn = failure.scenario;
  if (failure.runner != Runner::ring && drawn.strategy.empty())
    drawn.set(Key::strategy).strategy = strategies::kReference.name;
  const Markup figures = case_figures(drawn, failure.runner, kPolicy, 1);
  if (of_another && !figures.empty())
    html += markup(
        "<p class=\"note\">For comparison, what lockstep's own code makes of this case:</p>");
  return html + figures;
}

Markup fuzz_html(const Hunt& hunt, const CampaignResult& result) {
  Gallery gallery;
  for (const Failure& failure : result.failures) {
    const std::string when = "first seen in case " + number(failure.found_after);
    gallery.add({Verdict::unsafe, "found", failure.id, when}, [&] {
      return failure_html(failure, !hunt.subject.empty() || !hunt.mutant.empty());
    });
  }
  const std::string edges = hunt.find && !result.failures.empty() ? "" : edges_text(result);
  return banner(result.verdict(), headline_of(hunt, result)) +
         tiles({{number(result.cases - result.invalid), "judged"},
                {number(result.invalid), "not valid, or past a limit"},
                {number(std::ssize(result.failures)), "found, and shrunk"}}) +
         gallery.html() + markup("<p>{}</p>", edges) + assumptions_html(hunt_assumptions(hunt));
}

void write_failure(JsonWriter& json, const Failure& failure) {
  json.object([&] {
    json.field("id", failure.id);
    json.field("message", message(failure));
    json.field("found_after", failure.found_after);
    json.field("scenario", to_value(failure.scenario));
    json.field("replay", replay_words(failure));
    if (!failure.saved_as.empty()) json.field("saved_as", failure.saved_as);
  });
}

void write_campaign(JsonWriter& json, const Hunt& hunt, const CampaignResult& result) {
  json.field("verdict", name_of(result.verdict()));
  json.field("cases", result.cases);
  json.field("invalid", result.invalid);
  json.field("interrupted", result.interrupted);
  json.key("failures").array(result.failures, [&](const Failure& failure) {
    write_failure(json, failure);
  });
  json.key("edges").object([&] {
    for (const auto& [name, cases] : result.edges) json.field(name, cases);
  });
  write_assumptions(json, hunt_assumptions(hunt));
}

std::vector<Case> fuzz_cases(const Hunt& hunt, const CampaignResult& result) {
  std::vector<Case> cases;
  cases.reserve(result.failures.size());
  for (const Failure& failure : result.failures) {
    cases.push_back({.name = failure.id,
                     .status = Case::Status::failed,
                     .verdict = Verdict::unsafe,
                     .summary = message(failure),
                     .details = failure_text(failure)});
  }
  const bool passed = result.verdict() == Verdict::safe;
  if (cases.empty())
    cases.push_back({.status = passed ? Case::Status::passed : Case::Status::failed,
                     .verdict = result.verdict(),
                     .summary = headline_of(hunt, result)});
  return cases;
}

std::string mutants_headline(const MutantsResult& result) {
  const std::string mutants = counted(std::ssize(result.hunts), "mutant");
  if (result.verdict() == Verdict::unknown)
    return format("UNKNOWN: the campaign was interrupted after {}, and did not finish", mutants);
  return result.survivors() == 0 ? "CAUGHT: all " + mutants
                                 : format("SURVIVED: {} of {}", result.survivors(), mutants);
}

std::string mutants_text(const MutantsResult& result) {
  std::vector<std::vector<std::string>> rows{{"mutant", "cases", "caught as", "what it does"}};
  for (const auto& [mutant, campaign] : result.hunts) {
    rows.push_back({std::string(mutant->name), number(campaign.cases),
                    campaign.failures.empty() ? "SURVIVED" : campaign.failures[0].id,
                    std::string(mutant->about)});
  }
  return format("{}\n\n{}", mutants_headline(result), columns("  ", rows));
}

Markup mutants_html(const MutantsResult& result) {
  Gallery gallery;
  for (const auto& hunt : result.hunts) {
    const std::vector<Failure>& failures = hunt.second.failures;
    const bool caught = !failures.empty();
    gallery.add({caught ? Verdict::safe : Verdict::unsafe, caught ? "caught" : "survived",
                 hunt.first->name, hunt.first->about},
                [&] {
                  const Markup tried =
                      markup("<p>Tried {}.</p>", counted(hunt.second.cases, "case"));
                  return caught ? tried + failure_html(failures[0], true) : tried;
                });
  }
  return banner(result.verdict(), mutants_headline(result)) + gallery.html();
}

void write_mutants(JsonWriter& json, const MutantsResult& result) {
  Count cases = 0;
  for (const auto& hunt : result.hunts) cases += hunt.second.cases;
  json.field("verdict", name_of(result.verdict()));
  json.field("cases", cases);
  json.field("survivors", result.survivors());
  json.field("interrupted", result.interrupted);
  json.key("mutants").array(result.hunts, [&](const auto& hunt) {
    json.object([&] {
      json.field("name", hunt.first->name);
      json.field("part", name_of(hunt.first->part));
      json.field("caught", !hunt.second.failures.empty());
      json.field("cases", hunt.second.cases);
      json.key("failures").array(hunt.second.failures, [&](const Failure& failure) {
        write_failure(json, failure);
      });
    });
  });
}

}  // namespace

Report fuzz_report(const Hunt& hunt, const CampaignResult& result) {
  return {.text = [&] { return fuzz_text(hunt, result); },
          .json = [&](JsonWriter& json) { write_campaign(json, hunt, result); },
          .cases = [&] { return fuzz_cases(hunt, result); },
          .html = [&] { return fuzz_html(hunt, result).html; }};
}

Report mutants_report(const MutantsResult& result) {
  return {.text = [&] { return mutants_text(result); },
          .json = [&](JsonWriter& json) { write_mutants(json, result); },
          .cases =
              [&] {
                std::vector<Case> cases;
                cases.reserve(result.hunts.size());
                for (const auto& [mutant, campaign] : result.hunts) {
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
          .html = [&] { return mutants_html(result).html; }};
}

}  // namespace lockstep
