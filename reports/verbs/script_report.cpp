#include "reports/verbs/script_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reports/figures/script_figure.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/commands.hpp"
#include "reports/messages/script_advice.hpp"
#include "reports/messages/script_summary.hpp"
#include "reports/messages/words.hpp"
#include "reports/verbs/sections.hpp"
#include "reports/verbs/sites.hpp"
#include "sim/base/text.hpp"
#include "sim/referee/judge/checks.hpp"
#include "sim/referee/script_settings.hpp"

namespace lockstep::reports {
namespace {

using fmt::format;
using referee::PassResult;
using referee::ScriptResult;
using Table = std::vector<std::vector<std::string>>;

constexpr std::size_t kMostPassesShown = 8;

std::string reason_of(referee::Check check, const ScriptResult& result) {
  const referee::CheckStatus& made = result.checks.at(check);
  for (const Finding& finding : result.judgement.findings) {
    if (made.status == referee::CheckStatus::Status::failed && referee::check_of(finding) == check)
      return capitalised(message_of(finding, scenario_of_findings(result)).headline) + ".";
  }
  return made.reason;
}

Table checks_table(const ScriptResult& result) {
  if (result.outcome == Outcome::unknown) return {};
  Table rows{{"check", "status", ""}};
  for (const auto& [check, made] : result.checks)
    rows.push_back({std::string(name_of(check)), replaced(name_of(made.status), "-", " "),
                    printable(reason_of(check, result))});
  return rows;
}

std::string checks_text(const ScriptResult& result) {
  std::string text;
  const Table rows = checks_table(result);
  for (std::size_t row = 1; row < rows.size(); ++row) {
    text += paragraph(format("  {:<13}{:<16}", rows[row][0], rows[row][1]), rows[row][2]);
  }
  return text.empty() ? "" : "\n" + text;
}

std::string steps_words(const std::vector<Count>& steps) {
  const auto [fewest, most] = std::ranges::minmax(steps);
  if (fewest == most) return format("{} on each rank", number(most));
  return steps.size() <= 8 ? format("{}", fmt::join(steps, ", "))
                           : format("{} to {}", number(fewest), number(most));
}

Table passes_table(const ScriptResult& result) {
  if (result.passes.empty()) return {};
  const auto rows_words = [](std::optional<Count> rows) {
    return rows ? number(*rows) : "not known";
  };
  Table rows{{"pass", "batches", "unread", "repeated", ""}};
  for (const PassResult& pass :
       std::span(result.passes).first(std::min(kMostPassesShown, result.passes.size()))) {
    std::vector<std::string> remarks;
    if (pass.left_out > 0)
      remarks.push_back(format("{} more were left out", number(pass.left_out)));
    if (pass.is_cut) remarks.emplace_back("stopped early");
    rows.push_back({pass.mode == Mode::train ? format("epoch {}", pass.epoch) : "evaluation",
                    steps_words(pass.steps), rows_words(pass.unread), rows_words(pass.repeated),
                    format("{}", fmt::join(remarks, "; "))});
  }
  if (result.passes.size() > kMostPassesShown)
    rows.push_back({format("{} more", result.passes.size() - kMostPassesShown), "", "", "", ""});
  return rows;
}

/// A warning about the loader's padding or tail, or about steps that the loop allows for, needs no
/// change, and no lines.
bool needs_change(const Finding& finding) {
  constexpr FindingIds kOrdinary{FindingId::unread_rows,   FindingId::repeated_rows,
                                 FindingId::unequal_steps, FindingId::small_batch,
                                 FindingId::epoch_drift,   FindingId::accum_leftover};
  return finding.severity == Severity::error || finding.allowed ||
         !kOrdinary.contains(finding.id) || finding.cause == Cause::leaves_torch;
}

/// It is empty where the fix of an earlier finding covers this one.
std::string offered_fix(const Finding& finding, const ScriptResult& result) {
  constexpr FindingIds kSymptoms{FindingId::collective_timeout, FindingId::collective_mismatch,
                                 FindingId::crossed_collectives, FindingId::epoch_drift,
                                 FindingId::rank_error};
  constexpr FindingIds kCauses{FindingId::unequal_steps, FindingId::small_batch,
                               FindingId::file_race};
  if (!needs_change(finding) ||
      (kSymptoms.contains(finding.id) && !(result.judgement.errors() & kCauses).empty()))
    return "";
  std::string words = fix_words(finding, result);
  for (const Finding* earlier = result.judgement.findings.data(); earlier != &finding; ++earlier) {
    if (needs_change(*earlier) && fix_words(*earlier, result) == words) return "";
  }
  return words;
}

std::string replay_words(const Finding& finding, const ScriptResult& result) {
  return finding.injected.empty()
             ? ""
             : script_command(replay_of(result.job, finding.injected, finding.has(Fact::restart)));
}

std::string indented(std::string_view text) {
  std::string lines;
  for (const std::string_view line : split(trimmed(text), '\n'))
    lines += format("    {}\n", printable(line));
  return lines;
}

/// The traceback of the first failure, or else the end of that rank's output, and any stacks.
std::string details_text(const ScriptResult& result) {
  const std::vector<Finding>& findings = result.judgement.findings;
  const auto error =
      std::ranges::find_if(findings, [](const Finding& each) { return !each.traceback.empty(); });
  const bool has_traceback = error != findings.end() && !error->detail.starts_with("SystemExit");
  std::string text;
  if (has_traceback) {
    text = format("\nThe error\n{}", indented(error->traceback));
  } else if (!result.failing_output.empty()) {
    text = format("\nThe end of its output\n{}", indented(result.failing_output));
  }
  for (const referee::RankStack& stack : result.stacks)
    text += format("\nThe stack of {}\n    {}\n", rank_words(stack.ranks),
                   fmt::join(stack.frames, "\n    "));
  return text;
}

std::string list_text(std::string_view title, const std::vector<std::string>& items) {
  std::string text = items.empty() ? "" : format("\n{}\n", title);
  for (const std::string& item : items) text += paragraph("  - ", item);
  return text;
}

std::string script_text(const ScriptResult& result, const std::string& scenario_path) {
  const auto more = [&](const Finding& finding) {
    const std::string fix = offered_fix(finding, result);
    const std::string replay = replay_words(finding, result);
    return (needs_change(finding) ? sites_text(finding) : "") +
           (fix.empty() ? "" : "\n" + paragraph("  Fix: ", fix)) +
           (replay.empty() ? "" : format("  Replay: {}\n", printable(replay)));
  };
  return format("{}\n{}{}{}{}{}{}", script_headline(result), checks_text(result),
                findings_text(result.judgement, scenario_of_findings(result), more),
                details_text(result),
                result.passes.empty() ? "" : "\n" + columns("  ", passes_table(result)),
                list_text("Also", remarks(result, scenario_path)),
                list_text("Not checked", not_checked(result, !checks_table(result).empty())));
}

Markup as_html(const Table& table) {
  if (table.empty()) return {};
  std::vector<std::vector<Markup>> rows;
  for (const std::vector<std::string>& row : std::span(table).subspan(1)) {
    rows.emplace_back();
    for (const std::string& cell : row) rows.back().push_back(markup("{}", cell));
  }
  return table_html(table.front(), rows);
}

Markup list_html(std::string_view title, const std::vector<std::string>& items) {
  Markup list;
  for (const std::string& item : items) list += markup("<li>{}</li>", prose(item));
  return items.empty() ? list : section(title, markup("<ul>{}</ul>", list));
}

Markup script_html(const ScriptResult& result, const std::string& scenario_path) {
  const auto more = [&](const Finding& finding) {
    Markup card = needs_change(finding) ? sites_html(finding) : Markup();
    if (const std::string fix = offered_fix(finding, result); !fix.empty())
      card += markup("<p><b>Fix.</b> {}</p>", prose(fix));
    return finding.injected.empty() ? card : card + command_html(replay_words(finding, result));
  };
  return banner(result.judgement.verdict(), script_headline(result)) +
         findings_html(result.judgement, scenario_of_findings(result), more) +
         section("Checks", as_html(checks_table(result))) +
         section("Batches of each rank", script_figure(result)) +
         preformatted(details_text(result)) + section("Passes", as_html(passes_table(result))) +
         list_html("Also", remarks(result, scenario_path)) +
         list_html("Not checked", not_checked(result, !checks_table(result).empty()));
}

void write_pass(JsonWriter& json, const PassResult& pass) {
  json.object([&] {
    json.field("mode", name_of(pass.mode));
    json.field("epoch", pass.epoch);
    json.field("steps", pass.steps);
    if (pass.left_out > 0) json.field("left_out", pass.left_out);
    json.field("unread", pass.unread ? Value(*pass.unread) : Value());
    json.field("repeated", pass.repeated ? Value(*pass.repeated) : Value());
  });
}

void write_script(JsonWriter& json, const ScriptResult& result) {
  write_judgement(json, result.judgement, scenario_of_findings(result),
                  [&](const Finding& finding) {
                    write_sites(json, finding);
                    json.field("fix", fix_words(finding, result));
                    if (!finding.traceback.empty()) json.field("traceback", finding.traceback);
                    if (finding.injected.empty()) return;
                    json.field("injected", split(finding.injected, '@').front());
                    json.field("replay", replay_words(finding, result));
                  });
  json.key("checks").object([&] {
    for (const auto& entry : result.checks) {
      json.key(name_of(entry.first)).object([&] {
        json.field("status", name_of(entry.second.status));
        json.field("reason", reason_of(entry.first, result));
      });
    }
  });
  json.key("allowances").array(result.allowances, [&](referee::Allowance allowance) {
    json.object([&] {
      json.field("id", id_of(allowance));
      json.field("message", sentence_of(allowance));
    });
  });
  json.field("outcome", name_of(result.outcome));
  json.field("launches", result.launches);
  json.field("world_size", result.world_size);
  json.field("asked_world_size", result.asked_world_size);
  json.field("optimizer_steps", result.optimizer_steps);
  json.field("collectives", result.collectives);
  json.key("passes").array(result.passes, [&](const PassResult& pass) { write_pass(json, pass); });
  if (result.resume) {
    json.key("resume").object([&] {
      json.field("skipped", result.resume->skipped);
      json.field("reread", result.resume->reread);
    });
  }
  json.field("not_checked", not_checked(result, false));
  json.field("stand_ins", result.stand_ins);
  json.field("written", result.written);
  json.field("torch", result.torch_version);
  json.key("stacks").array(result.stacks, [&](const referee::RankStack& stack) {
    json.object([&] {
      write_ranks(json.key("ranks"), stack.ranks);
      json.field("frames", stack.frames);
    });
  });
  if (result.scenario) write_scenario(json, *result.scenario);
}

std::vector<Case> script_case(const ScriptResult& result, const std::string& text) {
  return single_case(result.judgement, scenario_of_findings(result), text,
                     [&](const Finding& finding) { return offered_fix(finding, result); });
}

}  // namespace

Report script_report(const ScriptResult& result, const std::string& scenario_path) {
  const auto text = [&result, scenario_path] { return script_text(result, scenario_path); };
  return {.text = text,
          .json = [&result](JsonWriter& json) { write_script(json, result); },
          .cases = [&result, text] { return script_case(result, text()); },
          .html = [&result, scenario_path] { return script_html(result, scenario_path).html; }};
}

}  // namespace lockstep::reports
