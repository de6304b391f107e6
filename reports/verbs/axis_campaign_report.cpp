#include "reports/verbs/axis_campaign_report.hpp"

#include <fmt/format.h>

#include "reports/html/gallery.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/sweep.hpp"
#include "reports/messages/words.hpp"
#include "reports/verbs/sections.hpp"
#include "reports/verbs/sweep_report.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

using fmt::format;
using fuzz::AxisFailure;
using fuzz::AxisResult;

class AxisCampaignReport {
 public:
  AxisCampaignReport(std::string subject, const fuzz::AxisGoal& goal, const AxisResult& result)
      : subject_(std::move(subject)), goal_(goal), result_(result) {}

  std::string text() const {
    std::string text = headline() + "\n";
    for (const AxisFailure& failure : result_.failures) {
      text += format("\n{} at {}\n{}  {}\n", title(failure), place_words(goal_.grid, failure.place),
                     paragraph("  ", failure.fault.message), failure.replay);
      if (!failure.saved_as.empty()) text += format("  Saved as {}\n", printable(failure.saved_as));
    }
    return text + (result_.unjudged > 0 ? "\n" + paragraph("", unjudged_words()) : "") +
           assumptions_text(assumed());
  }

  std::string html() const {
    Gallery gallery;
    for (const AxisFailure& failure : result_.failures) {
      gallery.add(
          {Verdict::unsafe, "found", title(failure), place_words(goal_.grid, failure.place)}, [&] {
            return markup("<p>{}</p>", failure.fault.message) + command_html(failure.replay);
          });
    }
    return (banner(result_.verdict(), headline()) + gallery.html() +
            markup("<p>{}</p>", unjudged_words()) + assumptions_html(assumed()))
        .html;
  }

  void write(JsonWriter& json) const {
    json.field("verdict", name_of(result_.verdict()));
    json.field("cases", result_.cases);
    json.field("unknown", result_.unjudged);
    json.field("exhaustive", result_.is_exhaustive);
    json.field("interrupted", result_.interrupted);
    json.key("failures").array(result_.failures, [&](const AxisFailure& failure) {
      json.object([&] {
        json.field("id", failure.fault.id);
        write_place(json.key("at"), goal_.grid, failure.place);
        if (!failure.fault.site.empty()) json.field("site", failure.fault.site);
        json.field("message", failure.fault.message);
        json.field("found_after", failure.found_after);
        json.field("replay", failure.replay);
        if (!failure.saved_as.empty()) json.field("saved_as", failure.saved_as);
      });
    });
    write_assumptions(json, assumed());
  }

  /// One case, so that CI sees the same one whether it passes or fails.
  std::vector<Case> cases() const {
    Case test{
        .status = result_.verdict() == Verdict::safe ? Case::Status::passed : Case::Status::failed,
        .verdict = result_.verdict(),
        .summary = headline(),
        .details = text()};
    for (const AxisFailure& failure : result_.failures) {
      const fuzz::PointFault& fault = failure.fault;
      test.errors.insert(named<FindingId>("finding", fault.id));
      const std::size_t colon = fault.site.rfind(':');
      test.annotations.push_back(
          {.title = fault.id,
           .message = format("{}\n{}", fault.message, failure.replay),
           .file = fault.site.substr(0, colon),
           .line = fault.site.empty() ? 0 : std::stoll(fault.site.substr(colon + 1))});
    }
    return {test};
  }

 private:
  std::string headline() const {
    const std::string cases =
        counted(result_.cases, "case") + (result_.interrupted     ? ", until it was interrupted"
                                          : result_.is_exhaustive ? ", which is every point"
                                                                  : "");
    if (!result_.failures.empty())
      return format("FOUND: {} in {}", counted(std::ssize(result_.failures), "failure"), cases);
    if (result_.unjudged > 0)
      return format("UNKNOWN: no verdict for {} of {}", number(result_.unjudged), cases);
    return format("{}: no failure in {}",
                  result_.verdict() == Verdict::safe ? "NOTHING FOUND" : "UNKNOWN", cases);
  }

  static std::string title(const AxisFailure& failure) {
    return failure.fault.id +
           (failure.fault.site.empty() ? "" : format(" ({})", printable(failure.fault.site)));
  }

  std::string unjudged_words() const {
    if (result_.unjudged == 0) return "";
    return format("{} had no verdict. The first is {}: {}", counted(result_.unjudged, "case"),
                  place_words(goal_.grid, result_.first_unjudged), result_.why_unjudged);
  }

  Assumptions assumed() const {
    return {{"tested", printable(subject_)},
            {"varied", varied_words(goal_.grid)},
            {"seed", std::to_string(goal_.seed)}};
  }

  std::string subject_;
  const fuzz::AxisGoal& goal_;
  const AxisResult& result_;
};

}  // namespace

Report axis_campaign_report(const std::string& subject, const fuzz::AxisGoal& goal,
                            const AxisResult& result) {
  const AxisCampaignReport report(subject, goal, result);
  return {.text = [report] { return report.text(); },
          .json = [report](JsonWriter& json) { report.write(json); },
          .cases = [report] { return report.cases(); },
          .html = [report] { return report.html(); }};
}

}  // namespace lockstep::reports
