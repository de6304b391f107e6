#include "reports/verbs/advice_report.hpp"

#include <fmt/format.h>

#include "reports/figures/case_figures.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/fixes.hpp"
#include "reports/verbs/check_report.hpp"
#include "reports/verbs/sections.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::reports {
namespace {

constexpr const char* kAllWell = "the job can be launched as it is";

std::string how_words(const Job& job, const explore::Fix& fix) {
  return fmt::format("{}", fmt::join(library_words(job, fix), " "));
}

std::string growth_words(const explore::Growth& growth) {
  if (growth.every_row_count) return "Holds for every row count from today's up.";
  if (!growth.fails_at) return "Holds for today's row count; others are not proved.";
  return fmt::format(
      "Holds for today's row count, but not for all: a last source of {} {}.",
      counted(*growth.fails_at, "row"),
      growth.is_first_failure ? "is the first to fail" : "fails, and a smaller one may");
}

std::string cost_words(const explore::Fix& fix) {
  if (fix.sampled) return "rows are drawn at random";
  const bool is_mix = !fix.scenario.mix_weights.empty();
  const char* exact = is_mix ? "each source gives its share" : "every row is read once";
  return fix.unread == 0 && fix.repeated == 0
             ? exact
             : fmt::format("{} unread, {} repeated", counted(fix.unread, "row"),
                           number(fix.repeated));
}

std::string option_text(std::string_view lead, const Job& job, const explore::Fix& fix) {
  const std::string indent(lead.size(), ' ');
  return paragraph(lead, fmt::format("{}: {}", change_words(job, fix), cost_words(fix))) +

         paragraph(indent, how_words(job, fix)) + paragraph(indent, growth_words(fix.growth));
}

std::string options_text(const Job& job, const explore::Advice& advice,
                         const explore::LazyHints& hints) {
  if (advice.judgement.verdict() == Verdict::safe) return "\nNothing needs to change.\n";
  const std::string note =
      advice.cut_short ? "\nThe search reached its limit of work, so some changes were not tried.\n"
                       : "";
  if (advice.options.empty()) {
    return fmt::format("\nNo change was found that `{}` can call safe.\n", name_of(advice.by)) +
           note + hints_text(job.scenario(), hints());
  }
  std::string text =
      fmt::format("\nOptions, each {} to be safe; the fewest rows lost or doubled first\n",
                  advice.by == Runner::check ? "checked" : "simulated and found");
  Count place = 0;
  for (const explore::Fix& fix : advice.options)
    text += "\n" + option_text(fmt::format("  {}. ", ++place), job, fix);
  return text + note;
}

std::string advice_text(const Job& job, const explore::Advice& advice,
                        const explore::LazyHints& hints) {
  return fmt::format("{}\n{}{}{}", headline(advice.judgement, job.scenario(), kAllWell),
                     findings_text(advice.judgement, job.scenario()),
                     assumptions_text(assumptions(job)), options_text(job, advice, hints));
}

std::string best_advice_text(const Job& job, const explore::Advice& advice) {
  if (advice.options.empty()) return "";
  std::string text = "\nChanges that were checked to be safe (`lockstep advise` lists more)\n";
  bool loader_kept = false;
  bool lasts = false;
  for (const explore::Fix& fix : advice.options) {
    const bool adds =
        (fix.keeps_loader() && !loader_kept) || (fix.growth.every_row_count && !lasts);
    if (!adds && &fix != advice.options.data()) continue;
    loader_kept |= fix.keeps_loader();
    lasts |= fix.growth.every_row_count;
    text += option_text("  - ", job, fix);
  }
  return text;
}

Markup options_html(const Job& job, const explore::Advice& advice) {
  Markup items;
  for (const explore::Fix& fix : advice.options) {
    items += markup("<li><p><b>{}</b>: {}</p><p>{}</p><p class=\"note\">{}</p></li>\n",
                    shortened(change_words(job, fix), 2000), cost_words(fix),
                    prose(shortened(how_words(job, fix), 2000)), growth_words(fix.growth));
  }
  if (items.empty()) return {};
  return section(
      "Changes that were checked to be safe",
      markup("<p class=\"note\">The fewest rows lost or doubled come first.{}</p><ol>{}</ol>",
             advice.cut_short ? " Some changes were too much work to try." : "", items));
}

Markup advice_html(const Job& job, const explore::Advice& advice, const explore::LazyHints& hints,
                   const explore::Replay& replay) {
  const Judgement& judgement = advice.judgement;
  return banner(judgement.verdict(), headline(judgement, job.scenario(), kAllWell)) +
         findings_html(judgement, job.scenario()) +
         (advice.options.empty() ? paragraphs_html(options_text(job, advice, hints))
                                 : options_html(job, advice)) +
         case_figures(replay) + assumptions_html(assumptions(job));
}

void write_option(JsonWriter& json, const Job& job, const explore::Fix& fix) {
  json.object([&] {
    json.key("changes").object([&] {
      for (const Key key : fix.changed) {
        json.field(info(key).name,
                   fix.scenario.given.contains(key) ? info(key).write(fix.scenario) : Value());
      }
    });
    json.field("how", how_words(job, fix));
    if (!fix.sampled) {
      json.field("unread", fix.unread);
      json.field("repeated", fix.repeated);
    }
    json.field("every_row_count", fix.growth.every_row_count);
    json.field("fails_at_rows", fix.growth.fails_at);
    json.field("scenario", to_value(fix.scenario));
  });
}

}  // namespace

std::string fixes_text(const Job& job, const explore::Advice& advice) {
  return best_advice_text(job, advice);
}

Markup fixes_html(const Job& job, const explore::Advice& advice) {
  return options_html(job, advice);
}

void write_fixes(JsonWriter& json, const Job& job, const explore::Advice& advice) {
  json.key("options").array(advice.options,
                            [&](const explore::Fix& fix) { write_option(json, job, fix); });
}

Report advice_report(const Job& job, const explore::Advice& advice, const explore::LazyHints& hints,
                     const explore::Replay& replay) {
  return {.text = [&] { return advice_text(job, advice, hints); },
          .json =
              [&](JsonWriter& json) {
                write_judgement(json, advice.judgement, job.scenario());
                write_fixes(json, job, advice);
                json.field("judged_by", name_of(advice.by));
                if (advice.cut_short) json.field("cut_short", true);
                write_assumptions(json, assumptions(job));
                write_scenario(json, job.scenario());
              },
          .cases =
              [&] {
                std::vector<Case> cases =
                    single_case(advice.judgement, job.scenario(), advice_text(job, advice, hints));
                if (!advice.options.empty()) cases[0].status = Case::Status::passed;
                return cases;
              },
          .html = [&] { return advice_html(job, advice, hints, replay).html; }};
}

Report advised_check_report(const Job& job, const check::CheckResult& result,
                            const explore::Advice& advice, const explore::LazyHints& hints) {
  Report report = check_report(job, result, hints);
  report.text = [&] { return check_text(job, result, hints, "", best_advice_text(job, advice)); };
  report.html = [&] {
    return check_html(job, result, hints, {}, {}, options_html(job, advice)).html;
  };
  return report;
}

}  // namespace lockstep::reports
