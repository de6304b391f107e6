#include "reports/messages/script_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reports/messages/findings.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/text.hpp"
#include "sim/referee/judge/checks.hpp"

namespace lockstep::reports {
namespace {

using fmt::format;
using referee::Check;
using referee::Gap;
using referee::ScriptResult;

constexpr std::size_t kMostFilesShown = 3;

/// What keeps a safe verdict from being about the whole job.
std::vector<std::string> reservations(const ScriptResult& result) {
  std::vector<std::string> unchecked;
  for (const auto& [check, made] : result.checks) {
    if (made.status != referee::CheckStatus::Status::not_checked ||
        (check == Check::rare_events && result.has(Gap::not_injected)))
      continue;
    unchecked.push_back(check == Check::resume ? "resumes" : replaced(name_of(check), "-", " "));
  }
  std::vector<std::string> all;
  if (!unchecked.empty()) all.push_back(listed(unchecked) + " were not checked");
  if (result.has(Gap::long_job) || result.has(Gap::step_limit))
    all.push_back(
        format("the job was stopped after {}", counted(result.optimizer_steps, "optimizer step")));
  if (result.has(Gap::asked_size))
    all.push_back(format("that was on {} of its {}", number(result.world_size),
                         counted(result.asked_world_size, "rank")));
  if (result.has(Gap::command_failed)) all.emplace_back("the command failed after the job");
  return all;
}

}  // namespace

Scenario scenario_of_findings(const ScriptResult& result) {
  return result.asked_scenario.value_or(Scenario());
}

std::string script_headline(const ScriptResult& result) {
  const Judgement& judgement = result.judgement;
  const Scenario scenario = scenario_of_findings(result);
  if (judgement.verdict() == Verdict::unsafe) {
    const Finding& first = judgement.findings.front();
    const std::string fault = message_of(first, scenario).headline;
    if (first.sites.empty() && first.has(Fact::world_size))
      return format("UNSAFE: on {}, {}", counted(first[Fact::world_size], "rank"), fault);
    if (result.outcome == Outcome::stuck) return "UNSAFE: the job hangs, because " + fault;
    if (result.outcome == Outcome::crashed) return "UNSAFE: the job crashes, because " + fault;
  }
  const std::vector<std::string> open = reservations(result);
  if (judgement.verdict() == Verdict::safe && judgement.first_allowed() == nullptr && !open.empty())
    return format("SAFE so far as checked: the ranks stay in step; {}", fmt::join(open, "; "));
  return headline(judgement, scenario,
                  format("{} stayed in step through {} and {}", counted(result.world_size, "rank"),
                         counted(result.optimizer_steps, "optimizer step"),
                         counted(result.collectives, "collective")),
                  result.outcome);
}

std::vector<std::string> not_checked(const ScriptResult& result, bool table_is_shown) {
  std::vector<std::string> sentences;
  for (const auto& [gap, detail] : result.gaps) {
    std::string sentence = printable(sentence_of(gap, detail));
    const Check check = check_of(gap);
    if (table_is_shown && (sentence == result.checks.at(check).reason || gap == Gap::ended_early))
      continue;
    sentences.push_back(
        referee::blocks(gap)
            ? format("{}: {}", capitalised(replaced(name_of(check), "-", " ")), sentence)
            : sentence);
  }
  if (referee::has_ended(result.outcome) && result.judgement.verdict() == Verdict::safe)
    sentences.push_back(format(
        "Other sizes of the job and its data.{}",
        result.job.wants_scenario ? "" : " --save-scenario carries this run to `lockstep check`."));
  return sentences;
}

std::vector<std::string> remarks(const ScriptResult& result, const std::string& scenario_path) {
  std::vector<std::string> all;
  if (result.resume && result.resume->skipped + result.resume->reread > 0) {
    all.push_back(format("Beside an uninterrupted run, the restarted job lost {} and added {}.",
                         counted(result.resume->skipped, "read"), number(result.resume->reread)));
  }
  if (result.launches > 1)
    all.push_back(
        format("The command launched {}, and each was judged.", counted(result.launches, "job")));
  if (result.asked_world_size != result.world_size) {
    all.push_back(format("The job asks for {}, and was rehearsed on {}.{}",
                         counted(result.asked_world_size, "rank"), number(result.world_size),
                         result.asked_scenario
                             ? " Its batches and rows on all of them were judged by arithmetic."
                             : ""));
  }
  for (const referee::Allowance allowance : result.allowances)
    all.emplace_back(sentence_of(allowance));
  if (!result.stand_ins.empty())
    all.push_back(printable(format("Stand-ins: {}.", fmt::join(result.stand_ins, "; "))));
  if (!result.written.empty()) {
    std::vector<std::string> files;
    std::ranges::copy_if(result.written, std::back_inserter(files),
                         [](const std::string& path) { return !path.starts_with('/'); });
    files.resize(std::min(files.size(), kMostFilesShown));
    if (const Count more = std::ssize(result.written) - std::ssize(files); more > 0)
      files.push_back(files.empty() ? counted(more, "file") + " outside its folder"
                                    : counted(more, "more file"));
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

}  // namespace lockstep::reports
