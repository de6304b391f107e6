#include "reports/html/parts.hpp"
#include "reports/verbs/check_report.hpp"
#include "reports/verbs/sections.hpp"

namespace lockstep::reports {
namespace {

std::string_view verdict_word(const Judgement& judgement) {
  const bool is_allowed =
      judgement.verdict() == Verdict::safe && judgement.first_allowed() != nullptr;
  return is_allowed ? "allowed" : name_of(judgement.verdict());
}

Assumptions survey_assumptions(const check::Survey& survey) {
  return with_data_notes(
      {{"loader", "each strategy's first variant"}, {"loop", loop_words(survey.scenario)}},
      survey.scenario);
}

std::string survey_text(const check::Survey& survey) {
  std::vector<std::vector<std::string>> rows{{"strategy", "verdict", "errors"}};
  for (const auto& [strategy, judgement, refusal] : survey.entries) {
    if (refusal.empty()) {
      rows.push_back({std::string(strategy->name), std::string(verdict_word(judgement)),
                      id_words(judgement.errors())});
    } else {
      rows.push_back(
          {std::string(strategy->name), "-", refusal.substr(0, refusal.find_first_of(",;"))});
    }
  }
  return fmt::format("{}\n{}\n{}{}", headline(survey.judgement, survey.scenario, ""),
                     findings_text(survey.judgement, survey.scenario), columns("  ", rows),
                     assumptions_text(survey_assumptions(survey)));
}

Markup survey_html(const check::Survey& survey) {
  std::vector<std::vector<Markup>> rows;
  Scenario named = survey.scenario;
  for (const auto& [strategy, judgement, refusal] : survey.entries) {
    named.strategy = strategy->name;
    const Verdict verdict = judgement.verdict();
    const Markup why =
        verdict == Verdict::unsafe
            ? markup("{} ({})", capitalised(message_of(judgement.findings.front(), named).headline),
                     id_words(judgement.errors()))
        : verdict == Verdict::unknown
            ? markup("{}", capitalised(
                               message_of(*judgement.unknown_reasons.begin(), judgement).headline))
            : Markup{};
    rows.push_back({markup("<code>{}</code>", strategy->name),
                    refusal.empty() ? badge(verdict, verdict_word(judgement)) : Markup{},
                    refusal.empty() ? why : markup("<span class=\"note\">{}</span>", refusal)});
  }
  return banner(Verdict::unknown, headline(survey.judgement, survey.scenario, "")) +
         findings_html(survey.judgement, survey.scenario) +
         section("Under each strategy", table_html({"strategy", "verdict", "why"}, rows)) +
         assumptions_html(survey_assumptions(survey));
}

void write_survey(JsonWriter& json, const check::Survey& survey) {
  write_judgement(json, survey.judgement, survey.scenario);
  Scenario named = survey.scenario;
  json.key("strategies").array(survey.entries, [&](const check::Survey::Entry& entry) {
    json.object([&] {
      json.field("strategy", entry.strategy->name);
      named.strategy = entry.strategy->name;
      if (entry.refusal.empty()) return write_judgement(json, entry.judgement, named);
      json.field("error", entry.refusal);
    });
  });
  write_scenario(json, survey.scenario);
}

}  // namespace

Report survey_report(const check::Survey& survey) {
  return {.text = [&] { return survey_text(survey); },
          .json = [&](JsonWriter& json) { write_survey(json, survey); },
          .cases = [&] { return single_case(survey.judgement, {}, survey_text(survey)); },
          .html = [&] { return survey_html(survey).html; }};
}

}  // namespace lockstep::reports
