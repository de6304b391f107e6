#include "reports/verbs/gate_report.hpp"

#include <iterator>
#include <set>

#include "reports/figures/case_figures.hpp"
#include "reports/html/gallery.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/annotations.hpp"
#include "reports/messages/findings.hpp"
#include "reports/verbs/sections.hpp"
#include "sim/base/json.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

std::string outcome_words(const GateCase& gate) {
  if (!gate.error.empty()) return "bad input";
  if (!gate.problem.empty()) return gate.problem;
  const FindingIds expected = gate.expect | gate.expect_errors;
  if (gate.passed() && !expected.empty()) return "as expected: " + id_words(expected);
  if (gate.passed()) {
    const Finding* allowed = gate.judgement.first_allowed();
    return allowed == nullptr ? "safe" : "allowed: " + message_of(*allowed, gate.scenario).headline;
  }
  std::vector<std::string> reasons;
  if (const FindingIds ids = gate.unexpected() - expected; !ids.empty())
    reasons.push_back("did not expect " + id_words(ids));
  if (const FindingIds ids = gate.unexpected() & expected; !ids.empty())
    reasons.push_back("did not expect " + id_words(ids) + " as an error");
  if (!gate.missing().empty()) reasons.push_back("did not find " + id_words(gate.missing()));
  if (gate.judgement.verdict() == Verdict::unknown || reasons.empty())
    reasons.emplace_back("the verdict is unknown");
  return listed(reasons);
}

std::string details(const GateCase& gate, const explore::Hints& hints) {
  if (!gate.error.empty()) return paragraph("  ", gate.error);
  std::string text = gate.about.empty() ? "" : paragraph("  ", printable(gate.about));
  if (!gate.problem.empty() && (gate.program.empty() || gate.program == "sweep"))
    text += paragraph("  ", capitalised(gate.problem) + ".");
  if (!(gate.unexpected() & gate.expect).empty()) {
    text += paragraph("  ",
                      "An id in `expect` excuses no error that flags or new data may have brought. "
                      "If the error is meant, list it under `expect_errors`.");
  }
  if (!gate.program.empty())
    return gate.report.empty() ? text + paragraph("  ", capitalised(outcome_words(gate)) + ".")
                               : text + "\n" + gate.report;
  return text + findings_text(gate.judgement, gate.scenario) + hints_text(gate.scenario, hints);
}

/// The text lists the skipped scenario files and the skipped data files.
std::string skipped_text(const GateResult& result) {
  std::set<std::string> no_data;
  for (const GateCase& gate : result.cases)
    no_data.insert(gate.scenario.data_notes.passed_over.begin(),
                   gate.scenario.data_notes.passed_over.end());
  std::string text;
  for (const std::string& words :
       {not_read_words(result.not_read), passed_over_words({no_data.begin(), no_data.end()})}) {
    if (!words.empty()) text += "\n" + paragraph("", capitalised(words));
  }
  return text;
}

std::string gate_text(const GateResult& result, const CaseExtras& extras) {
  std::string text = gate_headline(result) + "\n\n";
  std::vector<std::vector<std::string>> rows;
  rows.reserve(result.cases.size());
  for (const GateCase& gate : result.cases)
    rows.push_back({gate.passed() ? "pass" : "FAIL", printable(gate.name), outcome_words(gate)});
  text += columns("  ", rows);
  for (const GateCase& gate : result.cases) {
    if (gate.passed() || gate.was_interrupted) continue;
    text += fmt::format("\n== {}{}\n{}", printable(gate.name),
                        gate.name == gate.place ? "" : fmt::format(" ({})", gate.place),
                        details(gate, extras.hints_of(gate)));
  }
  return fmt::format("{}{}\n{} passed, {} failed\n", text, skipped_text(result), result.passed(),
                     result.failed());
}

Markup case_html(const GateCase& gate, const CaseExtras& extras) {
  if (!gate.error.empty()) return markup("<p>{}</p>", shortened(gate.error, 2000));
  if (gate.was_interrupted) return {};
  if (!gate.program.empty())
    return markup("<p>{}</p>", shortened(gate.about, 2000)) + preformatted(gate.report);
  return markup("<p>{}</p>", shortened(gate.about, 2000)) +
         findings_html(gate.judgement, gate.scenario) + case_figures(extras.replay_of(gate)) +
         hints_html(gate.scenario, extras.hints_of(gate));
}

Markup gate_html(const GateResult& result, const CaseExtras& extras) {
  Gallery gallery;
  for (const bool passed : {false, true}) {
    for (const GateCase& gate : result.cases) {
      if (gate.passed() != passed) continue;
      gallery.add({passed ? Verdict::safe : Verdict::unsafe, passed ? "pass" : "fail", gate.name,
                   outcome_words(gate)},
                  [&] { return case_html(gate, extras); });
    }
  }
  return banner(result.verdict(), gate_headline(result)) + paragraphs_html(skipped_text(result)) +
         gallery.html();
}

void write_case(JsonWriter& json, const GateCase& gate) {
  json.object([&] {
    json.field("name", gate.name);
    json.field("passed", gate.passed());
    if (!gate.error.empty()) {
      json.field("error", gate.error);
      return json.key("findings").array([] {});
    }
    json.field("run", gate.program.empty() ? name_of(gate.runner) : gate.program);
    if (!gate.problem.empty()) json.field("problem", gate.problem);
    json.key("expect").array(gate.expect | gate.expect_errors,
                             [&](FindingId id) { json.value(name_of(id)); });
    if (!gate.problem.empty()) return json.key("findings").array([] {});
    if (!gate.result.empty()) {
      const Value result = parse_json(gate.result, "the result");
      for (const Member& member : *result.as_object()) json.field(member.name, member.value);
      return;
    }
    write_judgement(json, gate.judgement, gate.scenario);
    write_scenario(json, gate.scenario);
  });
}

/// A finding that the case expects is no news, so it gets no annotation.
std::vector<Annotation> unexpected_annotations(const GateCase& gate, const explore::Hints& hints) {
  std::vector<Annotation> notes =
      gate.program.empty() && gate.error.empty()
          ? annotations_of(gate.judgement, gate.scenario,
                           [&](const Finding&) { return hints_text(gate.scenario, hints); })
          : gate.annotations;
  for (const FindingId id : (gate.expect | gate.expect_errors) - gate.unexpected())
    std::erase_if(notes, [&](const Annotation& note) { return note.title == name_of(id); });
  return notes;
}

Case to_case(const GateCase& gate, const CaseExtras& extras) {
  const bool ran = gate.error.empty();
  const explore::Hints hints = ran ? extras.hints_of(gate) : explore::Hints();
  return {.name = gate.name,
          .status = !ran            ? Case::Status::bad_input
                    : gate.passed() ? Case::Status::passed
                                    : Case::Status::failed,
          .verdict = ran && gate.problem.empty() ? gate.judgement.verdict() : Verdict::unknown,
          .errors = gate.judgement.errors(),
          .summary = ran ? outcome_words(gate) : gate.error,
          .details = details(gate, hints),
          .annotations = unexpected_annotations(gate, hints),
          .origin = gate.origin};
}

}  // namespace

std::string gate_headline(const GateResult& result) {
  const std::string cases = counted(std::ssize(result.cases), "case");
  if (result.verdict() == Verdict::safe) return "PASSED: " + cases;
  if (result.verdict() == Verdict::unknown)
    return fmt::format("UNKNOWN: interrupted, with {} of {} left", number(result.interrupted()),
                       cases);
  return fmt::format("FAILED: {} of {}{}", number(result.failed() - result.interrupted()), cases,
                     result.interrupted() > 0 ? ", and then it was interrupted" : "");
}

Report gate_report(const GateResult& result, const CaseExtras& extras) {
  return {.text = [&] { return gate_text(result, extras); },
          .json =
              [&](JsonWriter& json) {
                json.field("verdict", name_of(result.verdict()));
                if (result.interrupted() > 0) json.field("interrupted", true);
                json.field("passed", result.passed());
                json.field("failed", result.failed());
                if (!result.not_read.empty()) json.field("not_read", result.not_read);
                json.key("cases").array(result.cases,
                                        [&](const GateCase& gate) { write_case(json, gate); });
              },
          .cases =
              [&] {
                std::vector<Case> cases;
                cases.reserve(result.cases.size());
                for (const GateCase& gate : result.cases) cases.push_back(to_case(gate, extras));
                return cases;
              },
          .html = [&] { return gate_html(result, extras).html; }};
}

}  // namespace lockstep::reports
