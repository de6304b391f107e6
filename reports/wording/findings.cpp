#include "reports/wording/findings.hpp"

#include <iterator>
#include <stdexcept>

#include "reports/wording/words.hpp"
#include "sim/support/text.hpp"

namespace lockstep {

Wording word(const Finding& finding, const Scenario& scenario) {
  for (const auto family : {word_pass_finding, word_run_finding, word_ring_finding}) {
    if (auto wording = family(finding, scenario)) return *wording;
  }
  throw std::logic_error(fmt::format("{} has no wording", name_of(finding.id)));
}

Wording word(Doubt doubt) {
  constexpr const char* kSimulate = "Play the job with `lockstep simulate`.";
  switch (doubt) {
    case Doubt::no_strategy:
      return {
          "no strategy was named",
          "The verdict depends on which loader splits the rows, so it is never guessed.",
          "Name yours with --strategy. `lockstep strategies` shows the code that each stands for."};
    case Doubt::over_budget:
      return {"the work budget ran out",
              "This scenario needs more work or memory than is allowed, so it was not judged to "
              "the end.",
              "Raise --budget, or try a smaller scenario."};
    case Doubt::join_with_accumulation:
      return {"Join may not survive gradient accumulation",
              "With unequal steps, Join and grad_accum above 1, some real runs completed and "
              "others aborted.",
              "Give every rank the same number of batches."};
    case Doubt::shuffled_shards:
      return {"another order of the sources may fail",
              "The sources are shuffled, and their order can change the outcome. No order was "
              "found to fail, but not all are proven safe.",
              "Write sources of one size, or stop every rank at a step that all reach "
              "(--limit-batches). A larger --budget tries more orders."};
    case Doubt::random_draws:
      return {"an unlucky draw may break the budget",
              "The loader draws its shards at random, so some passes may keep within max_unread "
              "and max_repeated and others not.",
              "Leave those keys out, or read each shard once (--variant split)."};
    case Doubt::shuffle_buffer:
      return {"a shuffle buffer reorders the batches",
              "A short batch may come at any step, which matters under a step limit or a pipeline.",
              kSimulate};
    case Doubt::sessions:
      return {"read sessions take time",
              "Arithmetic cannot tell whether a session throttles or times out.", kSimulate};
    case Doubt::restarts:
      return {"the job is restarted", "One pass cannot tell what a resume skips or repeats.",
              kSimulate};
    case Doubt::faults:
      return {"faults are switched on",
              "Arithmetic cannot tell what a stall or a killed rank does.", kSimulate};
    case Doubt::depends_on_data:
      return {"the steps depend on the data",
              "Batches that are cut by cost, or filtered after sharding, can differ between ranks "
              "with the real rows, however many seeds pass.",
              "See the odds with `lockstep simulate --seeds 100`. To be safe, filter and batch "
              "before sharding, or stop all ranks together."};
    case Doubt::uneven_stop:
      return {
          "ranks reach max_steps at different times",
          "Each rank counts its own steps, so one may leave while another goes on to a collective.",
          kSimulate};
    case Doubt::slow_ranks:
      return {"a rank may outlast the time-out",
              "With these times a rank could wait longer than timeout_s for another.", kSimulate};
  }
  return {};
}

std::string headline(const Judgement& judgement, const Scenario& scenario,
                     std::string_view all_well) {
  switch (judgement.verdict()) {
    case Verdict::unsafe: return "UNSAFE: " + word(judgement.findings.front(), scenario).headline;
    case Verdict::unknown: return "UNKNOWN: " + word(*judgement.doubts.begin()).headline;
    case Verdict::safe: break;
  }
  const Count warnings = std::ssize(judgement.findings);
  return warnings == 0 ? fmt::format("SAFE: {}", all_well)
                       : fmt::format("SAFE, with {}", counted(warnings, "warning"));
}

std::vector<std::string> hints_for(const Judgement& judgement, const Scenario& scenario) {
  std::vector<std::string> hints;
  const auto add = [&](std::string hint) {
    if (!hint.empty() && std::ranges::find(hints, hint) == hints.end())
      hints.push_back(std::move(hint));
  };
  for (const Finding& finding : judgement.findings) {
    if (finding.severity == Severity::error) add(word(finding, scenario).hint);
  }
  for (const Doubt doubt : judgement.doubts) add(word(doubt).hint);
  return hints;
}

std::string source_words(const Scenario& scenario, Count source) {
  return source < std::ssize(scenario.sources) ? in_quotes(scenario.sources[source])
                                               : fmt::format("source {}", source);
}

}  // namespace lockstep
