// This file has the messages for findings that `run` saw in a script.
#include <fmt/format.h>

#include "reports/messages/findings.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

using fmt::format;

std::string pass_words(const Finding& finding) {
  return finding.detail == "eval" ? "an evaluation"
                                  : format("epoch {}", number(finding[Fact::epoch]));
}

/// " in epoch 2, at batch 13", or nothing before the first training batch.
std::string when_words(const Finding& finding) {
  if (!finding.has(Fact::step)) return "";
  return format(" in epoch {}, at or after batch {}", number(finding[Fact::epoch]),
                number(finding[Fact::step]));
}

Message unequal_steps(const Finding& finding) {
  const bool is_error = finding.severity == Severity::error || finding.allowed;
  const std::string what =
      finding.cause == Cause::skipped_batch
          ? format(
                "In {}, {} the model on only {} of {}: the loop passed over the rest there, and "
                "not on other ranks.",
                pass_words(finding), rank_words(finding.ranks) + " ran",
                number(finding[Fact::steps]), counted(finding[Fact::most_batches], "batch"))
          : format("In {}, the loader of {} ran out after {}, while others had more.",
                   pass_words(finding), rank_words(finding.ranks),
                   counted(finding[Fact::steps], "batch"));
  return {"ranks take unequal numbers of batches",
          what + (is_error ? " From there on, their collectives no longer pair up."
                           : " The job goes on, since the loop allows for that.")};
}

Message mismatch(const Finding& finding) {
  if (finding.cause == Cause::circular_wait) {
    return {"ranks wait for each other",
            format("Every rank waits{} for something that only another waiting rank can issue.",
                   when_words(finding))};
  }
  return {"ranks meet in different collectives",
          format("The ranks of one process group issue collectives that do not fit each other{}. "
                 "They time out, or abort on the differing sizes.",
                 when_words(finding))};
}

Message crossed(const Finding& finding) {
  return {
      "reductions mix unrelated values",
      format(
          "{} The sizes fit, so nothing is raised, and the results are wrong on every rank.",
          finding.cause == Cause::other_keys
              ? "One loop reduces entries by key, and the keys come in another order on each rank."
              : "A reduction of one value pairs up with a reduction of another, from a different "
                "line.")};
}

Message diverged(const Finding& finding) {
  const std::string what = format("The weights of {} differ after optimizer step {}",
                                  rank_words(finding.ranks), number(finding[Fact::optimizer_step]));
  return {"the ranks train different models",
          finding.cause == Cause::never_synced
              ? what +
                    ". The ranks share out the rows, but nothing keeps these parameters alike, so "
                    "each copy learns from its own rows alone."
              : what +
                    ", though they are replicas of one model. Nothing is raised, and a checkpoint "
                    "holds only one rank's copy."};
}

Message resumed(const Finding& finding) {
  const std::string rows = counted(finding[Fact::rows], "read");
  if (finding.id == FindingId::resume_skips_rows) {
    return {format("the resume loses {}", counted(finding[Fact::rows], "row")),
            format("The restarted job lacks {} that the uninterrupted job trained on.", rows)};
  }
  return {format("the resume repeats {}", counted(finding[Fact::rows], "row")),
          format("The restarted job trains on {} that the uninterrupted job does not have: rows "
                 "that surviving steps had already used.",
                 rows)};
}

Message small_batch(const Finding& finding) {
  const std::string what =
      format("{} a batch of one row: batch {} of {}.", ranks_do(finding.ranks, "gets", "get"),
             number(finding[Fact::step]), pass_words(finding));
  if (finding[Fact::needs_rows] < 2)
    return {"a training batch has one row",
            what + " This model can train on it, but BatchNorm would raise."};
  return {"a training batch has one row",
          what + " BatchNorm raises an error on a single row in training."};
}

/// These have the words that `check` has, and say which pass they are about.
std::optional<Message> of_a_pass(const Finding& finding, const Scenario& scenario) {
  Finding plain = finding;
  std::optional<Message> message = word_pass_finding(plain.with(Fact::epoch, 1), scenario);
  if (!message) return std::nullopt;
  if (finding.detail == "eval") message->headline += " in an evaluation";
  message->message += format(" This is in {}.", pass_words(finding));
  if (finding.cause == Cause::toy_tail)
    message->message +=
        " It is an ordinary tail, under one batch a rank, and a large share only because the data "
        "is so small.";
  return message;
}

std::optional<Message> word_in_any_start(const Finding& finding, const Scenario& scenario) {
  switch (finding.id) {
    case FindingId::unequal_steps: return unequal_steps(finding);
    case FindingId::collective_mismatch: return mismatch(finding);
    case FindingId::crossed_collectives: return crossed(finding);
    case FindingId::replicas_diverge: return diverged(finding);
    case FindingId::small_batch: return small_batch(finding);
    case FindingId::resume_skips_rows:
    case FindingId::resume_repeats_rows: return resumed(finding);
    case FindingId::rank_error:
      return Message{
          lowercase(ranks_do(finding.ranks, "fails", "fail")),
          format("{}, and not because a peer did: {}", ranks_do(finding.ranks, "fails", "fail"),
                 printable(split(finding.detail, '\n').front()))};
    case FindingId::collective_timeout:
      return Message{"a rank waits for a peer that has finished",
                     format("{}{} for rank {}, which has finished. That ends in a time-out, or on "
                            "a closed connection.",
                            ranks_do(finding.ranks, "waits", "wait"), when_words(finding),
                            finding[Fact::peer])};
    case FindingId::partners_differ:
      return Message{
          "tensor-parallel partners are fed different batches",
          format("{} run the parts of one model on different rows{}, and add up the results.",
                 capitalised(rank_words(finding.ranks)),
                 finding.has(Fact::optimizer_step)
                     ? format(" at optimizer step {}", number(finding[Fact::optimizer_step]))
                     : "")};
    case FindingId::epoch_drift:
      return Message{
          "ranks average gradients of different epochs",
          format("{} the next epoch at optimizer step {}, while rank {} is still in epoch {}. "
                 "Nothing is raised, and the rows of the short ranks are trained on more often.",
                 ranks_do(finding.ranks, "begins", "begin"), number(finding[Fact::optimizer_step]),
                 finding[Fact::peer], number(finding[Fact::epoch]))};
    case FindingId::same_order:
      return Message{
          "every epoch has the same order",
          format("The sampler shuffles, yet epoch {} has the very batches of the epoch before.",
                 number(finding[Fact::epoch]))};
    case FindingId::empty_pass:
      if (finding.cause != Cause::observed) break;
      return Message{"the optimizer never steps",
                     "The job computes gradients and ends without an optimizer step, so the model "
                     "does not learn."};
    default: break;
  }
  return of_a_pass(finding, scenario);
}

}  // namespace

std::optional<Message> word_script_finding(const Finding& finding, const Scenario& scenario) {
  if (finding.sites.empty() && finding.cause != Cause::observed) return std::nullopt;
  std::optional<Message> message = word_in_any_start(finding, scenario);
  if (message && finding.has(Fact::restart))
    message->message += format(" This is after restart {}.", finding[Fact::restart]);
  return message;
}

}  // namespace lockstep::reports
