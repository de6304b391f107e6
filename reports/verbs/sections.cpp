#include "reports/verbs/sections.hpp"

#include "reports/messages/annotations.hpp"
#include "reports/messages/fixes.hpp"
#include "reports/messages/orders.hpp"
#include "reports/verbs/measures.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::reports {
namespace {

void write_call(JsonWriter& json, const Parting::Side& side) {
  json.object([&] {
    json.field("rank", side.rank);
    json.field("call", name_of(side.call.what));
    json.field("epoch", side.call.epoch);
    json.field("step", side.call.batch);
    if (side.call.rows > 0) json.field("rows", side.call.rows);
  });
}

void write_finding(JsonWriter& json, const Finding& finding, const Scenario& scenario,
                   const std::function<void(const Finding&)>& more) {
  json.object([&] {
    json.field("id", name_of(finding.id));
    json.field("severity", name_of(finding.severity));
    if (finding.allowed) json.field("allowed", true);
    json.field("message", message_of(finding, scenario).message);
    if (!finding.ranks.empty()) write_ranks(json.key("ranks"), finding.ranks);
    for (const Fact fact : finding.facts()) json.field(name_of(fact), finding[fact]);
    if (more) more(finding);
    json.field("idle_share", finding.idle_share);
    if (!finding.detail.empty()) json.field("detail", finding.detail);
    if (finding.parting)
      json.key("parting").array(std::array{finding.parting->one, finding.parting->other},
                                [&](const Parting::Side& side) { write_call(json, side); });
    if (!finding.intervals.empty()) {
      json.key("intervals").array(finding.intervals, [&](const SourceRows& rows) {
        write_rows(json, rows);
      });
    }
  });
}

void write_site(JsonWriter& json, const Site& site) {
  json.object([&] {
    write_ranks(json.key("ranks"), site.ranks);
    json.field("file", site.file);
    json.field("line", site.line);
    json.field("operation", site.operation);
    if (!site.guard.empty()) json.field("guard", site.guard);
  });
}

void write_orders(JsonWriter& json, const Orders& orders) {
  json.key("shuffle").object([&] {
    json.field("method", name_of(orders.method));
    if (orders.tried > 0) {
      json.field("tried", orders.tried);
      json.field("failed", orders.failed);
      json.field("share", orders.failing_share());
    }
    if (orders.failing.empty()) return;
    json.field("order", orders.failing);
    json.field("scenario", to_value(orders.replay));
    json.field("replay", replay_command(orders));
  });
}

}  // namespace

std::string findings_text(const Judgement& judgement, const Scenario& scenario,
                          const std::function<std::string(const Finding&)>& more) {
  std::string text;
  for (const Finding& finding : judgement.findings) {
    text += fmt::format("\n{}: {}\n{}", name_of(finding.severity), name_of(finding.id),
                        paragraph("  ", message_of(finding, scenario).message));
    if (more) text += more(finding);
  }
  for (const UnknownReason unknown_reason : judgement.unknown_reasons) {
    text += fmt::format("\nunknown: {}\n{}", name_of(unknown_reason),
                        paragraph("  ", message_of(unknown_reason, judgement).message));
  }
  return judgement.orders ? text + orders_text(*judgement.orders) : text;
}

std::string assumptions_text(const Assumptions& assumed) {
  std::string text = "\nAssumed\n";
  for (const auto& [topic, words] : assumed)
    text += paragraph(fmt::format("  {:<8}", topic), words);
  return text;
}

std::string hints_text(const Scenario& scenario, const explore::Hints& hints) {
  std::string text = hints.empty() ? "" : "\nTry one of these; each made this job safe\n";
  for (const explore::Fix& hint : hints) text += paragraph("  - ", hint_words(scenario, hint));
  return text;
}

void write_judgement(JsonWriter& json, const Judgement& judgement, const Scenario& scenario,
                     const std::function<void(const Finding&)>& more) {
  json.field("verdict", name_of(judgement.verdict()));
  json.key("findings").array(judgement.findings, [&](const Finding& finding) {
    write_finding(json, finding, scenario, more);
  });
  if (judgement.orders) write_orders(json, *judgement.orders);
  if (judgement.measures) write_measures(json, *judgement.measures);
  if (judgement.unknown_reasons.empty()) return;
  json.key("doubts").array(judgement.unknown_reasons, [&](UnknownReason unknown_reason) {
    json.object([&] {
      json.field("id", name_of(unknown_reason));
      json.field("message", message_of(unknown_reason, judgement).message);
    });
  });
}

void write_assumptions(JsonWriter& json, const Assumptions& assumed) {
  json.key("assumed").object([&] {
    for (const auto& [topic, words] : assumed) json.field(topic, words);
  });
}

void write_scenario(JsonWriter& json, const Scenario& scenario) {
  if (!scenario.files.empty()) {
    json.key("files").array(scenario.files, [&](const DataFile& file) {
      json.object([&] {
        json.field("path", file.path);
        json.field("rows", file.rows);
      });
    });
  }
  if (!scenario.data_notes.passed_over.empty())
    json.field("passed_over", scenario.data_notes.passed_over);
  if (!scenario.rows.empty()) json.field("source_count", std::ssize(scenario.rows));
  json.field("scenario", to_value(scenario));
}

void write_sites(JsonWriter& json, const Finding& finding) {
  json.key("sites").array(finding.sites, [&](const Site& site) {
    if (site.line > 0) write_site(json, site);
  });
}

void write_ranks(JsonWriter& json, const RankSet& ranks) {
  json.array(ranks.ranges(), [&](const RankSet::Range& range) {
    for (Count rank = range.first; rank < range.first + range.count; ++rank) json.value(rank);
  });
}

void write_rows(JsonWriter& json, const SourceRows& rows) {
  if (rows.stride == 0) return json.value({rows.source, rows.start, rows.end});
  json.value({rows.source, rows.start, rows.end, rows.block, rows.stride});
}

std::vector<Case> single_case(const Judgement& judgement, const Scenario& scenario,
                              const std::string& text,
                              const std::function<std::string(const Finding&)>& fix) {
  const Verdict verdict = judgement.verdict();
  return {{.status = verdict == Verdict::safe ? Case::Status::passed : Case::Status::failed,
           .verdict = verdict,
           .errors = judgement.errors(),
           .summary = text.substr(0, text.find('\n')),
           .details = text,
           .annotations = annotations_of(judgement, scenario, fix)}};
}

}  // namespace lockstep::reports
