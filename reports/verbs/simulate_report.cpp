#include "reports/verbs/simulate_report.hpp"

#include <iterator>
#include <map>

#include "reports/figures/figures.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/commands.hpp"
#include "reports/messages/run_findings.hpp"
#include "reports/verbs/measures.hpp"
#include "reports/verbs/mix_section.hpp"
#include "reports/verbs/sections.hpp"

namespace lockstep::reports {
namespace {

using fmt::format;

constexpr const char* kRanToItsEnd = "the job completes, and every row is accounted for";

/// The returned scenario has the seed of the reported run, so that it repeats that run.
Scenario replayed(const Job& job, const simulate::SimulationResult& result) {
  Scenario scenario = job.scenario();
  if (result.seed != scenario.seed) scenario.set(Key::seed).seed = result.seed;
  return scenario;
}

std::string repeat_command(const Job& job, const simulate::SimulationResult& result) {
  return scenario_command("simulate", replayed(job, result), result.judgement.policy) +
         (result.seeds_run > 1 ? " --seeds 1" : "");
}

std::string batches_words(const std::vector<Count>& counts) {
  constexpr std::size_t kMostShown = 4;
  std::map<Count, RankSet> ranks;
  for (Count rank = 0; rank < std::ssize(counts); ++rank) ranks[counts[rank]].add(rank);
  if (ranks.size() == 1) return format("{} on each rank", counted(counts[0], "batch"));
  if (ranks.size() > kMostShown)
    return format("from {} to {} batches a rank", number(ranks.begin()->first),
                  number(ranks.rbegin()->first));
  std::vector<std::string> parts;
  parts.reserve(ranks.size());
  for (const auto& [batches, those] : ranks)
    parts.push_back(format("{} on {}", parts.empty() ? counted(batches, "batch") : number(batches),
                           rank_words(those)));
  return listed(parts);
}

std::string way_out_command(const explore::WayOut& way, const Policy& policy) {
  return scenario_command(name_of(way.runner), way.scenario, {policy.allow, policy.deny});
}

std::string way_out_text(const simulate::SimulationResult& result, const SimulationHelp& help) {
  constexpr std::size_t kLongestCommand = 2000;
  if (result.judgement.verdict() != Verdict::unknown) return "";
  const std::string command = way_out_command(help.way_out(), result.judgement.policy);
  const bool checks = command.starts_with("lockstep check");
  return format("\n{}\n  {}\n",
                checks ? "Arithmetic answers this, at any number of steps"
                       : "A shorter job answers what does not depend on its length",
                command.size() <= kLongestCommand ? command
                : checks                          ? "the same command, with check for simulate"
                                                  : "the same command, with a small --max-steps");
}

std::string run_text(const Job& job, const simulate::SimulationResult& result,
                     const SimulationHelp& help) {
  if (result.outcome == Outcome::unknown) return way_out_text(result, help);
  std::string text = format("\nOutcome: {}, after {:.1f} s and {}\n", name_of(result.outcome),
                            simulate::seconds_in(result.time), counted(result.events, "event"));
  const auto line = [&](const std::string& words) { text += paragraph("  ", words); };
  line(job.draws_at_random() ? batches_words(result.steps) + ", drawn at random"
                             : format("{}; {} unread, {} repeated", batches_words(result.steps),
                                      counted(result.unread, "row"), number(result.repeated)));
  if (job.scenario().session_counts != SessionCounts::off)
    line(counted(result.count_requests, "request") + " for row counts");
  text += restarts_text(result.restarts);
  std::vector<std::string> faults;
  faults.reserve(result.faults.size());
  for (const auto& [kind, times] : result.faults)
    faults.push_back(format("{} ({})", name_of(kind), counted(times, "time")));
  if (!faults.empty()) line("faults: " + listed(faults));
  for (const simulate::Wait& wait : result.waits) {
    line(format("{} {} in {} since {:.2f} s{}", rank_words(wait.ranks),
                wait.ranks.size() == 1 ? "waits" : "wait", activity_words(wait.in),
                simulate::seconds_in(wait.since),
                wait.missing.empty() ? "" : ", for " + rank_words(wait.missing)));
  }
  if (!result.exited.empty())
    line(format("{} {} left", rank_words(result.exited),
                result.exited.size() == 1 ? "has" : "have"));
  return text;
}

std::string odds_text(const simulate::SimulationResult& result) {
  if (result.seeds_run < 2) return "";
  const std::string seeds = counted(result.seeds_run, "seed");
  if (result.seeds_failed == 0) {
    if (result.seeds_stuck > 0)
      return format("\nOdds: {} of {} hung. This is seed {}.\n", number(result.seeds_stuck), seeds,
                    result.seed);
    // The rule of three: with no failure in n tries, 3 / n bounds the chance at 95% confidence.
    return format("\nOdds: none of {} failed{}.\n", seeds,
                  result.seeds_run > 3
                      ? format(", so the chance is likely under {}", percent(3, result.seeds_run))
                      : "");
  }
  return format("\nOdds: {} of {} failed ({}), and {} hung. This is seed {}.\n",
                number(result.seeds_failed), seeds, percent(result.seeds_failed, result.seeds_run),
                number(result.seeds_stuck), result.seed);
}

Assumptions run_assumptions(const Job& job) {
  const Scenario& scenario = job.scenario();
  Assumptions assumed = assumptions(job);
  assumed.push_back(
      {"times", format("about {} ms to load a batch and {} ms to process it; a time-out of {} s",
                       scenario.read_ms, scenario.compute_ms, scenario.timeout_s)});

  return assumed;
}

std::string simulate_text(const Job& job, const simulate::SimulationResult& result,
                          const SimulationHelp& help) {
  constexpr std::size_t kLongestCommand = 2000;
  const Judgement& judgement = result.judgement;
  std::string text =
      format("{}\n{}{}{}{}", headline(judgement, job.scenario(), kRanToItsEnd, result.outcome),
             findings_text(judgement, job.scenario()), run_text(job, result, help),
             odds_text(result) + mix_text(job) + measures_text(job.scenario(), judgement),
             assumptions_text(run_assumptions(job)));
  if (judgement.verdict() == Verdict::unsafe) {
    const std::string command = repeat_command(job, result);
    text += "\nRepeat it\n  " +
            (command.size() <= kLongestCommand
                 ? command
                 : format("the same command, with --seed {}", result.seed)) +
            "\n";
  }
  return text + hints_text(job.scenario(), help.hints());
}

Markup simulate_html(const Job& job, const simulate::SimulationResult& result,
                     const SimulationHelp& help) {
  const Judgement& judgement = result.judgement;
  return banner(judgement.verdict(),
                headline(judgement, job.scenario(), kRanToItsEnd, result.outcome)) +
         findings_html(judgement, job.scenario()) + timeline_figure(job, result) +
         paragraphs_html(run_text(job, result, help) + odds_text(result) + mix_text(job)) +
         assumptions_html(run_assumptions(job)) + hints_html(job.scenario(), help.hints()) +
         section("Repeat it", command_html(repeat_command(job, result)));
}

void write_wait(JsonWriter& json, const simulate::Wait& wait) {
  json.object([&] {
    write_ranks(json.key("ranks"), wait.ranks);
    json.field("in", name_of(wait.in));
    write_ranks(json.key("for"), wait.missing);
    json.field("epoch", wait.epoch);
    json.field("step", wait.step);
    json.field("since_s", simulate::seconds_in(wait.since));
  });
}

void write_simulation(JsonWriter& json, const Job& job, const simulate::SimulationResult& result,
                      const SimulationHelp& help) {
  write_judgement(json, result.judgement, job.scenario());
  json.field("outcome", name_of(result.outcome));
  if (result.outcome == Outcome::unknown && result.judgement.verdict() == Verdict::unknown)
    json.field("try", way_out_command(help.way_out(), result.judgement.policy));
  if (result.outcome != Outcome::unknown) {
    json.field("steps", result.steps);
    if (!job.draws_at_random()) {
      json.field("unread", result.unread);
      json.field("repeated", result.repeated);
    }
    json.field("count_requests", result.count_requests);
    json.key("waits").array(result.waits,
                            [&](const simulate::Wait& wait) { write_wait(json, wait); });
    json.field("events", result.events);
    json.field("time_s", simulate::seconds_in(result.time));
    json.field("hash", format("{:016x}", result.hash));
  }
  if (result.seeds_run > 1) {
    json.field("seeds", result.seeds_run);
    json.field("seeds_failed", result.seeds_failed);
    json.field("seeds_stuck", result.seeds_stuck);
    json.field("odds",
               static_cast<double>(result.seeds_failed) / static_cast<double>(result.seeds_run));
  }
  write_mix(json, job);
  write_assumptions(json, run_assumptions(job));
  write_scenario(json, replayed(job, result));
}

}  // namespace

Report simulate_report(const Job& job, const simulate::SimulationResult& result,
                       const SimulationHelp& help) {
  return {.text = [&] { return simulate_text(job, result, help); },
          .json = [&](JsonWriter& json) { write_simulation(json, job, result, help); },
          .cases =
              [&] {
                return single_case(result.judgement, job.scenario(),
                                   simulate_text(job, result, help));
              },
          .html = [&] { return simulate_html(job, result, help).html; }};
}

}  // namespace lockstep::reports
