#include "reports/html/run_page.hpp"

#include "reports/html/page.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/words.hpp"

namespace lockstep::reports {
namespace {

/// A report is summarised by its first case that did not pass, or else by its first case.
Case leading_case(const Report& report) {
  const std::vector<Case> cases = report.cases ? report.cases() : std::vector<Case>{};
  if (cases.empty()) {
    const std::string text = report.text();
    return {.verdict = Verdict::unknown, .summary = text.substr(0, text.find('\n'))};
  }
  const auto failed = std::ranges::find_if(
      cases, [](const Case& test) { return test.status != Case::Status::passed; });
  return failed != cases.end() ? *failed : cases.front();
}

}  // namespace

void RunPage::add(const Report& report, const std::string& place) {
  if (place.empty()) {
    alone_ += report_body(report);
    return;
  }
  const Case lead = leading_case(report);
  const bool bad = lead.status == Case::Status::bad_input;
  bad_inputs_ += bad ? 1 : 0;
  many_.add({bad ? Verdict::unsafe : lead.verdict, bad ? "bad input" : name_of(lead.verdict), place,
             lead.summary},
            [&] {
              return bad ? markup("<p>{}</p>", shortened(lead.summary, 4000)) : report_body(report);
            });
}

std::string RunPage::html(std::string_view verb) const {
  if (many_.size() == 0) return html_page(alone_, verb);
  const Count unsafe = many_.count(Verdict::unsafe) - bad_inputs_;
  const Count unknown = many_.count(Verdict::unknown);
  const std::string all = counted(many_.size(), "scenario");
  const auto some = [&](Verdict tone, std::string_view word, Count count) {
    return banner(tone, fmt::format("{}: {} of {}", word, number(count), all));
  };
  const Markup top = bad_inputs_ > 0 ? some(Verdict::unsafe, "BAD INPUT", bad_inputs_)
                     : unsafe > 0    ? some(Verdict::unsafe, "UNSAFE", unsafe)
                     : unknown > 0   ? some(Verdict::unknown, "UNKNOWN", unknown)
                                     : banner(Verdict::safe, "SAFE: " + all);
  const Markup counts = tiles({{number(many_.count(Verdict::safe)), "safe"},
                               {number(unsafe), "unsafe"},
                               {number(unknown), "unknown"}});
  return html_page(alone_ + top + counts + many_.html(), verb);
}

}  // namespace lockstep::reports
