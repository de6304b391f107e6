#include "reports/verbs/advice_report.hpp"

#include <fmt/format.h>

#include "reports/figures/case_figures.hpp"
#include "reports/html/parts.hpp"
#include "reports/verbs/check_report.hpp"
#include "reports/verbs/sections.hpp"
#include "reports/wording/library_words.hpp"
#include "sim/scenario/keys.hpp"

namespace lockstep {
namespace {

constexpr const char* kAllWell = "the job can be launched as it is";

std::string how_words(const Job& job, const Remedy& remedy) {
  return fmt::format("{}", fmt::join(library_words(job, remedy), " "));
}

std::string outlook_words(const Outlook& outlook) {
  if (outlook.every_row_count) return "Holds for every row count from today's up.";
  if (!outlook.fails_at) return "Holds for today's row count; others are not proved.";
  return fmt::format(
      "Holds for today's row count, but not for all: a last source of {} {}.",
      counted(*outlook.fails_at, "row"),
      outlook.is_first_failure ? "is the first to fail" : "fails, and a smaller one may");
}

std::string cost_words(const Remedy& remedy) {
  if (remedy.sampled) return "rows are drawn at random";
  return remedy.unread == 0 && remedy.repeated == 0
             ? "every row is read once"
             : fmt::format("{} unread, {} repeated", counted(remedy.unread, "row"),
                           number(remedy.repeated));
}

std::string option_text(std::string_view lead, const Job& job, const Remedy& remedy) {
  const std::string indent(lead.size(), ' ');
  return paragraph(lead, fmt::format("{}: {}", change_words(job, remedy), cost_words(remedy))) +

         paragraph(indent, how_words(job, remedy)) +
         paragraph(indent, outlook_words(remedy.outlook));
}

std::string options_text(const Job& job, const Advice& advice) {
  if (advice.judgement.verdict() == Verdict::safe) return "\nNothing needs to change.\n";
  const std::string note =
      advice.cut_short ? "\nThe search reached its limit of work, so some changes were not tried.\n"
                       : "";
  if (advice.options.empty()) {
    return "\nNo change was found that `check` can call safe.\n" + note +
           hints_text(job.scenario(),
                      find_hints(job.scenario(), advice.judgement, retry_with(Runner::check)));
  }
  std::string text = "\nOptions, each checked to be safe; the fewest rows lost or doubled first\n";
  Count place = 0;
  for (const Remedy& remedy : advice.options)
    text += "\n" + option_text(fmt::format("  {}. ", ++place), job, remedy);
  return text + note;
}

std::string advice_text(const Job& job, const Advice& advice) {
  return fmt::format("{}\n{}{}{}", headline(advice.judgement, job.scenario(), kAllWell),
                     findings_text(advice.judgement, job.scenario()),
                     assumptions_text(assumptions(job)), options_text(job, advice));
}

std::string best_advice_text(const Job& job, const Advice& advice) {
  if (advice.options.empty()) return "";
  std::string text = "\nChanges that were checked to be safe (`lockstep advise` lists more)\n";
  bool loader_kept = false;
  bool lasts = false;
  for (const Remedy& remedy : advice.options) {
    const bool adds =
        (remedy.keeps_loader() && !loader_kept) || (remedy.outlook.every_row_count && !lasts);
    if (!adds && &remedy != advice.options.data()) continue;
    loader_kept |= remedy.keeps_loader();
    lasts |= remedy.outlook.every_row_count;
    text += option_text("  - ", job, remedy);
  }
  return text;
}

Markup options_html(const Job& job, const Advice& advice) {
  Markup items;
  for (const Remedy& remedy : advice.options) {
    items += markup("<li><p><b>{}</b>: {}</p><p>{}</p><p class=\"note\">{}</p></li>\n",
                    shortened(change_words(job, remedy), 2000), cost_words(remedy),
                    prose(shortened(how_words(job, remedy), 2000)), outlook_words(remedy.outlook));
  }
  if (items.empty()) return {};
  return section(
      "Changes that were checked to be safe",
      markup("<p class=\"note\">The fewest rows lost or doubled come first.{}</p><ol>{}</ol>",
             advice.cut_short ? " Some changes were too much work to try." : "", items));
}

Markup advice_html(const Job& job, const Advice& advice) {
  const Judgement& judgement = advice.judgement;
  return banner(judgement.verdict(), headline(judgement, job.scenario(), kAllWell)) +
         findings_html(judgement, job.scenario()) +
         (advice.options.empty() ? paragraphs_html(options_text(job, advice))
                                 : options_html(job, advice)) +
         case_figures(job.scenario(), Runner::check) + assumptions_html(assumptions(job));
}

void write_option(JsonWriter& json, const Job& job, const Remedy& remedy) {
  json.object([&] {
    json.key("changes").object([&] {
      for (const Key key : remedy.changed) {
        json.field(info(key).name, remedy.scenario.given.contains(key)
                                       ? info(key).write(remedy.scenario)
                                       : Value());
      }
    });
    json.field("how", how_words(job, remedy));
    if (!remedy.sampled) {
      json.field("unread", remedy.unread);
      json.field("repeated", remedy.repeated);
    }
    json.field("every_row_count", remedy.outlook.every_row_count);
    json.field("fails_at_rows", remedy.outlook.fails_at);
    json.field("scenario", to_value(remedy.scenario));
  });
}

}  // namespace

Report advice_report(const Job& job, const Advice& advice) {
  return {.text = [&] { return advice_text(job, advice); },
          .json =
              [&](JsonWriter& json) {
                write_judgement(json, advice.judgement, job.scenario());
                json.key("options").array(
                    advice.options, [&](const Remedy& remedy) { write_option(json, job, remedy); });
                if (advice.cut_short) json.field("cut_short", true);
                write_assumptions(json, assumptions(job));
                write_scenario(json, job.scenario());
              },
          .cases =
              [&] {
                std::vector<Case> cases = single_case(advice.judgement, advice_text(job, advice));
                if (!advice.options.empty()) cases[0].status = Case::Status::passed;
                return cases;
              },
          .html = [&] { return advice_html(job, advice).html; }};
}

Report advised_check_report(const Job& job, const CheckResult& result, const Advice& advice) {
  Report report = check_report(job, result);
  report.text = [&] { return check_text(job, result, "", best_advice_text(job, advice)); };
  report.html = [&] { return check_html(job, result, {}, {}, options_html(job, advice)).html; };
  return report;
}

}  // namespace lockstep
