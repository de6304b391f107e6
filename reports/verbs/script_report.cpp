#include "reports/verbs/script_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

#include "reports/figures/script_figure.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/annotations.hpp"
#include "reports/messages/findings.hpp"
#include "reports/messages/script_advice.hpp"
#include "reports/messages/words.hpp"
#include "reports/verbs/sections.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

using fmt::format;
using referee::PassResult;
using referee::ScriptResult;
using Table = std::vector<std::vector<std::string>>;

constexpr std::size_t kMostPassesShown = 8;
constexpr std::size_t kMostFilesShown = 3;

std::string script_headline(const ScriptResult& result) {
  const Judgement& judgement = result.judgement;
  if (judgement.verdict() != Verdict::unsafe ||
      (result.outcome != Outcome::stuck && result.outcome != Outcome::crashed)) {
    return headline(
        judgement, {},
        format("{} stayed in step through {} and {}", counted(result.world_size, "rank"),
               counted(result.optimizer_steps, "optimizer step"),
               counted(result.collectives, "collective")),
        result.outcome);
  }
  return format("UNSAFE: the job {}, because {}",
                result.outcome == Outcome::stuck ? "hangs" : "crashes",
                message_of(judgement.findings.front(), {}).headline);
}

std::string source_line(const Site& site) {
  std::ifstream file(site.file);
  std::string line;
  for (Count read = 0; read < site.line && std::getline(file, line); ++read) continue;
  return file ? shortened(printable(trimmed(line)), 60) : "";
}

Table sites_table(const Finding& finding) {
  Table rows;
  for (const Site& site : finding.sites) {
    rows.push_back({rank_numbers(site.ranks), printable(site.operation),
                    site.line > 0 ? format("{}:{}", printable(site.file), site.line) : "",
                    source_line(site)});
  }
  if (!rows.empty()) rows.insert(rows.begin(), {"ranks", "in", "at", ""});
  return rows;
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
    rows.push_back({pass.mode == Mode::train ? format("epoch {}", pass.epoch) : "evaluation",
                    steps_words(pass.steps), rows_words(pass.unread), rows_words(pass.repeated),
                    pass.is_cut ? "stopped early" : ""});
  }
  if (result.passes.size() > kMostPassesShown)
    rows.push_back({format("{} more", result.passes.size() - kMostPassesShown), "", "", "", ""});
  return rows;
}

std::vector<std::string> not_checked(const ScriptResult& result) {
  std::vector<std::string> sentences;
  sentences.reserve(result.gaps.size() + 1);
  for (const referee::Gap gap : result.gaps) sentences.emplace_back(gap_words(gap));
  sentences.emplace_back(
      "Other sizes of the job and its data. --save-scenario carries this run to `lockstep check`.");
  return sentences;
}

/// A warning about the loader's padding or tail, or about steps that the loop allows for, needs no
/// change.
bool needs_fix(const Finding& finding) {
  return finding.severity == Severity::error || finding.allowed ||
         finding.id == FindingId::same_order;
}

std::vector<std::string> fixes(const ScriptResult& result) {
  // Unequal steps are the cause of a hang, so the hang needs no advice of its own.
  constexpr FindingIds kSymptoms{FindingId::collective_timeout, FindingId::collective_mismatch,
                                 FindingId::crossed_collectives, FindingId::epoch_drift,
                                 FindingId::rank_error};
  constexpr FindingIds kCauses{FindingId::unequal_steps, FindingId::small_batch};
  const bool has_cause = !(result.judgement.errors() & kCauses).empty();
  std::vector<std::string> all;
  for (const Finding& finding : result.judgement.findings) {
    std::string words = fix_words(finding, result.framework);
    if (needs_fix(finding) && !(has_cause && kSymptoms.contains(finding.id)) &&
        std::ranges::count(all, words) == 0)
      all.push_back(std::move(words));
  }
  return all;
}

std::vector<std::string> remarks(const ScriptResult& result, const std::string& scenario_path) {
  std::vector<std::string> all;
  if (result.resume) {
    all.push_back(format("Beside an uninterrupted run, the restarted job lost {} and added {}.",
                         counted(result.resume->skipped, "read"), number(result.resume->reread)));
  }
  if (!result.stand_ins.empty())
    all.push_back(
        format("CPU stood in for {}.", listed({result.stand_ins.begin(), result.stand_ins.end()})));
  if (!result.written.empty()) {
    std::vector<std::string> files = result.written;
    files.resize(std::min(files.size(), kMostFilesShown));
    if (result.written.size() > files.size()) files.emplace_back("more");
    all.push_back(
        format("The script wrote {}. That was thrown away, and your files are as they were.",
               listed(files)));
  }
  if (scenario_path.empty()) return all;
  if (!result.scenario) {
    all.emplace_back(
        "No scenario was saved: `check` gives these batches and this verdict for none.");
  } else if (result.scenario->strategy == "explicit") {
    all.push_back(
        format("Saved {} with the strategy `explicit`, since no loader that `check` knows gives "
               "these batches. It holds for this size alone.",
               printable(scenario_path)));
  } else {
    all.push_back(
        format("Saved the scenario. For the real size: `{} --world-size N --manifest FILE`.",
               shell_command({"lockstep", "check", printable(scenario_path)})));
  }
  return all;
}

std::string indented(std::string_view text) {
  std::string lines;
  for (const std::string_view line : split(trimmed(text), '\n'))
    lines += format("    {}\n", printable(line));
  return lines;
}

/// The traceback of the first failure, or else the end of that rank's output, and any stacks.
std::string details_text(const ScriptResult& result) {
  const Finding* error = result.judgement.find(FindingId::rank_error);
  const bool has_traceback =
      error != nullptr && !error->traceback.empty() && !error->detail.starts_with("SystemExit");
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
  const auto with_sites = [](const Finding& finding) {
    return finding.sites.empty() || !needs_fix(finding)
               ? ""
               : "\n" + columns("  ", sites_table(finding));
  };
  return format("{}\n{}{}{}{}{}{}", script_headline(result),
                findings_text(result.judgement, {}, with_sites), details_text(result),
                result.passes.empty() ? "" : "\n" + columns("  ", passes_table(result)),
                list_text("Also", remarks(result, scenario_path)),
                list_text("Not checked", not_checked(result)),
                list_text("Changes that would fix it", fixes(result)));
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
  Markup sites;
  for (const Finding& finding : result.judgement.findings) {
    if (needs_fix(finding))
      sites += section(format("Where: {}", name_of(finding.id)), as_html(sites_table(finding)));
  }
  return banner(result.judgement.verdict(), script_headline(result)) +
         findings_html(result.judgement, {}) +
         section("Batches of each rank", script_figure(result)) + sites +
         preformatted(details_text(result)) +
         list_html("Changes that would fix it", fixes(result)) +
         section("Passes", as_html(passes_table(result))) +
         list_html("Also", remarks(result, scenario_path)) +
         list_html("Not checked", not_checked(result));
}

void write_pass(JsonWriter& json, const PassResult& pass) {
  json.object([&] {
    json.field("mode", name_of(pass.mode));
    json.field("epoch", pass.epoch);
    json.field("steps", pass.steps);
    json.field("unread", pass.unread ? Value(*pass.unread) : Value());
    json.field("repeated", pass.repeated ? Value(*pass.repeated) : Value());
  });
}

void write_script(JsonWriter& json, const ScriptResult& result) {
  write_judgement(json, result.judgement, {}, [&](const Finding& finding) {
    write_sites(json, finding);
    json.field("fix", fix_words(finding, result.framework));
    if (!finding.traceback.empty()) json.field("traceback", finding.traceback);
  });
  json.field("outcome", name_of(result.outcome));
  json.field("world_size", result.world_size);
  json.field("optimizer_steps", result.optimizer_steps);
  json.field("collectives", result.collectives);
  json.key("passes").array(result.passes, [&](const PassResult& pass) { write_pass(json, pass); });
  if (result.resume) {
    json.key("resume").object([&] {
      json.field("skipped", result.resume->skipped);
      json.field("reread", result.resume->reread);
    });
  }
  json.field("not_checked", not_checked(result));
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
  std::vector<Case> cases = single_case(result.judgement, {}, text);
  const std::vector<std::string> offered = fixes(result);
  cases.front().annotations = annotations_of(result.judgement, {}, [&](const Finding& finding) {
    const std::string fix = fix_words(finding, result.framework);
    return std::ranges::count(offered, fix) > 0 ? fix : "";
  });
  return cases;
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
