// This file has the messages for findings about one pass over the data.
#include "reports/messages/findings.hpp"
#include "reports/messages/run_findings.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/text.hpp"
#include "sim/model/loaders/strategy.hpp"
#include "sim/model/loops/loop.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::reports {
namespace {

using fmt::format;

Message unequal_steps(const Finding& finding, const Scenario& scenario) {
  const Count batches = finding[Fact::steps];
  const std::string what = format("{} out after {}, while others go on to as many as {}.",
                                  ranks_do(finding.ranks, "runs", "run"), counted(batches, "batch"),
                                  number(finding[Fact::most_batches]));
  const char* headline = "ranks take unequal numbers of batches";
  const Loop loop(scenario);
  switch (finding.cause) {
    case Cause::same_collectives:
      return {headline,
              what + (loop.trains ? " All ranks still run the same collectives, at this row count."
                                  : " No collective on those batches needs the other ranks.")};
    case Cause::fails_after_restart:
      return {headline, format("{} All ranks still run the same collectives, but the job hangs if "
                               "it is restarted after optimizer step {}. {}",
                               what, number(finding[Fact::optimizer_step]),
                               parting_words(finding.parting.value(), scenario))};
    case Cause::tolerated_drift:
      return {headline, what +
                            " Each rank goes round its own data until max_steps, so nothing hangs, "
                            "but rows on the short ranks are trained on more often."};
    case Cause::joined:
    case Cause::join_unproven:
      return {
          headline,
          format("{} Join stands in for the missing batches, and ranks are idle {} of the time.",
                 what, percent(finding.idle_share.value_or(0)))};
    default: break;
  }
  const auto& parting = finding.parting;
  const bool only_drifts = parting && (parting->one.call.what == Activity::next_epoch ||
                                       parting->other.call.what == Activity::next_epoch);
  const std::string harm = parting ? parting_words(*parting, scenario)
                                   : format("From batch {} their collectives no longer pair up.",
                                            number(finding[Fact::step]));
  if (only_drifts)
    return {format("epochs are mixed, because {}", headline),
            format("{} {} From there on, collectives pair different epochs.", what, harm)};
  return {
      format("the job hangs, because {}", headline),
      format("{} {}{}", what, harm,
             scenario.join && !loop.joins ? " Join does not cover this loop's collectives." : "")};
}

Message small_batch(const Finding& finding, const Scenario& scenario) {
  const Count batches = finding[Fact::batches];
  const Count needs = finding[Fact::needs_rows];
  const bool one_row = finding[Fact::rows] == 1 && needs <= 2;
  const std::string which =
      one_row ? counted(batches, "one-row batch")
              : format("{} under {}", counted(batches, "batch"), counted(needs, "row"));
  const std::string what = format("{} {}{}, {}at batch {}.", ranks_do(finding.ranks, "gets", "get"),
                                  which, finding.ranks.size() > 1 ? " in all" : "",
                                  batches > 1 ? "the first " : "", number(finding[Fact::step]));
  if (finding[Fact::rows] >= needs) {
    return {"a training batch has one row",
            what + " This model can train on it, but BatchNorm would raise (--batch-norm)."};
  }
  const bool is_batch_norm = scenario.batch_norm && one_row;
  return {
      format("the job crashes on {}", one_row ? "a one-row batch" : "a batch that is too small"),
      is_batch_norm ? what + " BatchNorm raises an error on a single row in training."
                    : format("{} That one has {}, and the model cannot train on it.", what,
                             counted(finding[Fact::rows], "row"))};
}

Message empty_pass(const Finding& finding, const Scenario& scenario) {
  if (finding.cause == Cause::finished) {
    return {"nothing is left to train on",
            "The checkpoint leaves too few rows for another step, so this pass does nothing."};
  }
  if (finding.cause == Cause::never_ends) {
    return {"the job never ends, because the optimizer never steps",
            format("{} {} in a pass, too few for an optimizer step. The trainer starts the data "
                   "again until max_steps, and so for ever.",
                   ranks_do(finding.ranks, "has", "have"), counted(finding[Fact::steps], "batch"))};
  }
  if (finding.cause == Cause::no_optimizer_step) {
    return {
        "the optimizer never steps",
        format(
            "No rank has more than {}, and an optimizer step takes {}. The model does not learn.",
            counted(finding[Fact::most_batches], "batch"), number(scenario.grad_accum))};
  }
  return {"the pass is empty",
          "No rank yields a batch, so nothing is computed, and a mean over the batches divides by "
          "zero."};
}

std::string allowance_words(const Finding& finding) {
  if (finding.cause == Cause::batch_limit)
    return "The step limit stops every rank, so that is expected.";
  if (finding.cause == Cause::sampled) return "The pass is meant as a sample.";
  const bool over = finding[Fact::rows] > finding[Fact::budget];
  if (finding.cause == Cause::trimmed && !over) return "That is padding, which the loop discards.";
  return format("That is {} the allowance of {}.", over ? "over" : "within",
                counted(finding[Fact::budget], "row"));
}

/// The result is empty if the finding does not say which row comes first.
std::string first_row(std::string_view lead, const Finding& finding, const Scenario& scenario) {
  if (!finding.has(Fact::row)) return "";
  return format("{} row {} of {}", lead, finding[Fact::row],
                source_words(scenario, finding[Fact::source]));
}

Message random_draws(const Finding& finding) {
  const bool unread = finding.id == FindingId::unread_rows;
  const char* what = unread ? "go unread" : "are read again";
  const std::string allowance =
      finding.has(Fact::budget)
          ? format("The allowance is {}.", counted(finding[Fact::budget], "row"))
      : finding.severity == Severity::error ? "This pass must read each row once."
                                            : "The pass is a sample by design.";
  return {format("rows {}, because shards are drawn at random", what),
          format("Shards are drawn at random, so how many rows {} differs from pass to pass. {}",
                 what, allowance)};
}

Message unread_rows(const Finding& finding, const Scenario& scenario) {
  if (finding.cause == Cause::random_draws) return random_draws(finding);
  const Count rows = finding[Fact::rows];
  const std::string what =
      format("{} {} never read", counted(rows, "row"), rows == 1 ? "is" : "are");
  return {what, format("{}{}. {}", what,
                       first_row(rows == 1 ? ":" : ", starting with", finding, scenario),
                       allowance_words(finding))};
}

Message repeated_rows(const Finding& finding, const Scenario& scenario) {
  if (finding.cause == Cause::random_draws) return random_draws(finding);
  const Count rows = finding[Fact::rows];
  const std::string what =
      format("{} {} a row again", counted(rows, "read"), rows == 1 ? "delivers" : "deliver");
  return {what, format("{}{}; one row is read {} times. {}", what,
                       first_row(", starting with", finding, scenario),
                       number(finding[Fact::max_reads]), allowance_words(finding))};
}

Message wrong_length(const Finding& finding, const Scenario& scenario) {
  const Count batches = finding[Fact::steps];
  const Count declared = finding[Fact::declared_steps];
  const std::string what = format("{} a wrong length: rank {} declares {} and yields {}.",
                                  ranks_do(finding.ranks, "has", "have"), finding.ranks.front(),
                                  counted(declared, "batch"), number(batches));
  if (finding.cause == Cause::unused_length) {
    return {"the loader's length is wrong",
            what + format(" That is harmless unless your own code relies on len(loader): {}.",
                          strategy_named(scenario.strategy).length_excuse)};
  }
  const bool too_long = declared > batches;
  return {too_long ? "validation never runs, because the loader's length is wrong"
                   : "the pass ends early, because the loader's length is wrong",
          what + (too_long ? " A trainer that waits for the last declared batch skips validation "
                             "and never steps its schedule."
                           : " A trainer that believes it cuts the pass short, or ends its "
                             "learning-rate schedule too soon.")};
}

Message loader_error(const Finding& finding, const Scenario& scenario) {
  if (finding.cause == Cause::seen_raising) {
    return {"the loader raises an error",
            format("The loader of {} raises an error after {}, which ends the job: {}",
                   rank_words(finding.ranks), counted(finding[Fact::steps], "batch"),
                   printable(finding.detail))};
  }
  if (finding.cause == Cause::seen_unending) {
    return {
        "the loader does not end",
        format("The loader of {} had yielded {} and not ended {}. One that the trainer stops needs "
               "limit_batches or max_steps; one that is only slow or long needs a larger timeout, "
               "or rows.",
               rank_words(finding.ranks), counted(finding[Fact::steps], "batch"), finding.detail)};
  }
  if (finding.cause == Cause::stalls) {
    return {"the job hangs, because a rank has no batch",
            format("{} no batch at all. This loader then waits for one for ever instead of ending "
                   "the pass.",
                   ranks_do(finding.ranks, "gets", "get"))};
  }
  return {format("the loader raises an error: {}", finding.detail),
          format("The {} loader raises an error, which ends the job: {}.", scenario.strategy,
                 finding.detail)};
}

std::string why_ignored(Key key, const Scenario& scenario) {
  std::string by_trainer =
      format("{} runs the loop, and has no such setting", name_of(scenario.trainer));
  switch (key) {
    case Key::join:
      if (scenario.mode != Mode::train) return "Join covers training only";
      return scenario.wrapper == WrapperId::ddp ? by_trainer : "Join covers only DDP";
    case Key::eval_collective:
      return scenario.mode == Mode::train ? "it applies outside training" : by_trainer;
    case Key::sync:
    case Key::flush_accum: return by_trainer;
    case Key::epochs: return "the Trainer goes round the data until max_steps";
    case Key::find_unused_parameters:
    case Key::broadcast_buffers:
    case Key::reshard_after_forward:
      return format("{} has no such setting", name_of(scenario.wrapper));
    case Key::coverage:
      return "gather_for_metrics cannot tell the padding of a stream that has no length";
    case Key::fault_kinds: return "faults are not switched on";
    case Key::row_cost: return "batch_cost_size is not set";
    case Key::checkpoint_rule:
    case Key::checkpoint_every: return "the job has no restarts, so nothing is resumed";
    case Key::drop_last:
    case Key::min_batch_size:
      if (scenario.endless) return "an endless stream has no last batch";
      if (scenario.mode == Mode::train) break;
      return format("the {} loader does not honour it in {}", scenario.strategy,
                    name_of(scenario.mode));
    default:
      if (info(key).topic == Topic::run) return "session_counts is off";
  }
  return format("the {} loader does not honour it", scenario.strategy);
}

Message ignored_setting(const Finding& finding, const Scenario& scenario) {
  const char* headline = "a setting has no effect";
  if (finding.cause == Cause::unmatched_key) {
    const Count others = finding[Fact::elements] - 1;
    return {headline, format("The checkpoint key {} matches no source, so it is passed over{}. "
                             "A key starts with the name of its source: the path as --data gives "
                             "it, or a name from --sources.",
                             in_quotes(finding.detail),
                             others > 0 ? format(", as are {} more", number(others)) : "")};
  }
  if (finding.cause == Cause::unreached_restart) {
    const Count restart = finding[Fact::restart];
    return {"a restart never happens",
            format("The job ends before restart {}, which is due after {}. So {}.", restart,
                   counted(scenario.restarts[restart - 1].after_steps, "optimizer step"),
                   restart == 1 ? "nothing was restarted, and no resume was checked"
                                : "nothing was restarted from there on")};
  }
  return {headline, format("{} is set but has no effect: {}.", finding.detail,
                           why_ignored(key_named(finding.detail).key, scenario))};
}

std::optional<Message> word_in_any_epoch(const Finding& finding, const Scenario& scenario) {
  switch (finding.id) {
    case FindingId::unequal_steps: return unequal_steps(finding, scenario);
    case FindingId::small_batch: return small_batch(finding, scenario);
    case FindingId::empty_pass: return empty_pass(finding, scenario);
    case FindingId::unread_rows: return unread_rows(finding, scenario);
    case FindingId::repeated_rows: return repeated_rows(finding, scenario);
    case FindingId::wrong_length: return wrong_length(finding, scenario);
    case FindingId::loader_error: return loader_error(finding, scenario);
    case FindingId::duplicate_file:
      return Message{"the manifest names a file twice",
                     listed_twice_words(finding.detail, finding[Fact::elements]) +
                         " Its rows were counted each time, as if they were new."};
    case FindingId::ignored_setting: return ignored_setting(finding, scenario);
    case FindingId::ragged_microbatches:
      return Message{"the pipeline cannot run a step",
                     format("{} a step that is not {} micro-batches of one size: on rank {} it "
                            "breaks after batch {}. A pipeline's stages wait for the rest.",
                            ranks_do(finding.ranks, "has", "have"), number(scenario.grad_accum),
                            finding.ranks.front(), number(finding[Fact::step]))};
    case FindingId::accum_leftover:
      return Message{"batches are left over after the last optimizer step",
                     format("{} the pass between optimizer steps: rank {} has {} left over, whose "
                            "gradients are lost or leak into the next epoch.",
                            ranks_do(finding.ranks, "ends", "end"), finding.ranks.front(),
                            counted(finding[Fact::batches], "batch"))};
    case FindingId::worker_skew:
      return Message{
          "workers have unequal loads",
          format("{} workers that are up to {} apart, so the pass ends with some of them idle.",
                 ranks_do(finding.ranks, "has", "have"), counted(finding[Fact::rows], "row"))};
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Message> word_pass_finding(const Finding& finding, const Scenario& scenario) {
  std::optional<Message> message = word_in_any_epoch(finding, scenario);
  if (message && finding[Fact::epoch] > 1)
    message->message += format(" This is in epoch {}.", number(finding[Fact::epoch]));
  return message;
}

}  // namespace lockstep::reports
