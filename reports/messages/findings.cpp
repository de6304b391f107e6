#include "reports/messages/findings.hpp"

#include <iterator>
#include <stdexcept>

#include "reports/messages/words.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {

Message message_of(const Finding& finding, const Scenario& scenario) {
  for (const auto family :
       {word_script_finding, word_pass_finding, word_run_finding, word_ring_finding}) {
    if (auto message = family(finding, scenario)) return *message;
  }
  throw std::logic_error(fmt::format("{} has no message", name_of(finding.id)));
}

Message message_of(UnknownReason unknown_reason, const Judgement& judgement) {
  const auto to_simulate = [](const char* words) {
    return fmt::format("{} `lockstep simulate` runs the job, and can.", words);
  };
  switch (unknown_reason) {
    case UnknownReason::no_strategy:
      return {"no strategy was named",
              "The verdict depends on which loader splits the rows, so it is never guessed. Name "
              "yours with --strategy; `lockstep strategies` shows the code that each stands for."};
    case UnknownReason::over_budget:
      if (judgement.limit == Limit::machine_memory)
        return {"this machine ran out of memory",
                "The scenario was not judged to the end. It needs a machine with more memory."};
      if (judgement.limit == Limit::size) {
        return {"the scenario is over a limit of size",
                "It was not judged to the end, and no --budget would change that. Judge a smaller "
                "job with the same remainders: "
                "fewer sources (see source_per), fewer ranks or workers, or a resume in the same "
                "shape."};
      }
      return {
          "the work budget ran out",
          fmt::format(
              "This scenario needs more than the {} units of work that it was allowed, so it was "
              "not judged to the end. "
              "A larger --budget gives it more time, and so does a job with fewer steps or ranks.",
              number(judgement.policy.budget))};
    case UnknownReason::join_with_accumulation:
      return {
          "Join may not survive gradient accumulation",
          "With unequal batch counts, Join and grad_accum above 1, some real runs completed and "
          "others aborted."};
    case UnknownReason::shuffled_shards:
      return {"another order of the sources may fail",
              "The sources are shuffled, and their order can change the outcome. No order was "
              "found to fail, but not all are proven safe. A larger --budget tries more orders, "
              "which proves it only for a few sources. Equal shards or the exact-stream loader "
              "make the order irrelevant."};
    case UnknownReason::random_draws:
      return {"an unlucky draw may lose or repeat too many rows",
              "The loader draws its shards at random, so some passes may keep within max_unread "
              "and max_repeated and others not."};
    case UnknownReason::shuffle_buffer:
      return {"a shuffle buffer reorders the batches",
              to_simulate("Arithmetic cannot tell when a short batch comes, which matters under a "
                          "step limit, a pipeline or a gather.")};
    case UnknownReason::sessions:
      return {
          "read sessions take time",
          to_simulate("Arithmetic cannot tell whether a session throttles, times out or expires.")};
    case UnknownReason::restarts:
      return {"the job is restarted",
              to_simulate("Here, what a resume skips or repeats depends on chance or on timing.")};
    case UnknownReason::faults:
      return {"faults are switched on",
              to_simulate("Arithmetic cannot tell what a stall or a killed rank does.")};
    case UnknownReason::depends_on_data:
      return {"the number of batches depends on the data",
              "Batches that are filtered or cut by cost change with the real rows, and differ "
              "between ranks if that comes after sharding, however many seeds pass. `lockstep "
              "simulate --seeds 100` gives "
              "the odds for rows drawn at random. Under `stop_together` ranks stay in step, but "
              "the data still decides which rows go unread, and the size of the last batch."};
    case UnknownReason::slow_ranks:
      return {"a rank may outlast the time-out",
              to_simulate("Arithmetic cannot tell whether a rank waits longer than timeout_s for "
                          "another, as these times allow.")};
    case UnknownReason::unobserved:
      return {"the loader could not be seen as it would run", printable(judgement.unobserved)};
    case UnknownReason::unfinished:
      return {"the run did not reach the end of the job", printable(judgement.unobserved)};
    case UnknownReason::cannot_rehearse:
      return {"the script could not be run here as it would on a cluster",
              printable(judgement.unobserved)};
    case UnknownReason::not_checked:
      return {"a check that you asked for could not be made", printable(judgement.unobserved)};
    case UnknownReason::no_launch:
      return {"the command launched no job", printable(judgement.unobserved)};
    case UnknownReason::nothing_trained:
      return {"the job trained nothing",
              "It made an optimizer, and ended without a batch or a step. If it found a finished "
              "checkpoint, give it {out} as its folder, which is empty."};
    case UnknownReason::no_collective:
      return {"the script ran no collective",
              "It ended well, but its ranks never met, so it was not a distributed job. Give it "
              "the arguments that it has on the cluster."};
  }
  return {};
}

std::string headline(const Judgement& judgement, const Scenario& scenario,
                     std::string_view all_well, Outcome outcome) {
  switch (judgement.verdict()) {
    case Verdict::unsafe:
      return "UNSAFE: " + message_of(judgement.findings.front(), scenario).headline;
    case Verdict::unknown:
      return "UNKNOWN: " + message_of(*judgement.unknown_reasons.begin(), judgement).headline;
    case Verdict::safe: break;
  }
  if (const Finding* allowed = judgement.first_allowed()) {
    const std::string fault = message_of(*allowed, scenario).headline;
    const bool adds_hang = outcome == Outcome::stuck && fault.find("hangs") == fault.npos;
    return fmt::format("ALLOWED: {}{}; that was allowed", adds_hang ? "it hangs, and " : "", fault);
  }
  const Count warnings = std::ssize(judgement.findings);
  return warnings == 0 ? fmt::format("SAFE: {}", all_well)
                       : fmt::format("SAFE, with {}", counted(warnings, "warning"));
}

std::string listed_twice_words(const std::string& first, Count files) {
  return fmt::format(
      "The manifest names {} more than once{}.", in_quotes(first),
      files > 1 ? fmt::format(", and {} too", counted(files - 1, "other file")) : "");
}

std::string source_words(const Scenario& scenario, Count source) {
  return source < std::ssize(scenario.sources) ? in_quotes(scenario.sources[source])
                                               : fmt::format("source {}", source);
}

}  // namespace lockstep::reports
