// This file has the messages for findings that `run` saw in a script.
#include <fmt/format.h>

#include "reports/messages/findings.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/text.hpp"
#include "sim/referee/script_settings.hpp"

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
      finding.cause == Cause::forward_passes
          ? format("{} the training loop after {}, while others go on to more.",
                   ranks_do(finding.ranks, "leaves", "leave"),
                   counted(finding[Fact::steps], "forward pass"))
      : finding.cause == Cause::skipped_batch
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
  if (finding.cause == Cause::transfers_in_order) {
    return {"sends and receives wait for each other",
            "NCCL ignores tags, and makes a rank's sends and receives one after another. In that "
            "order each rank waits for one that its peer has issued later."};
  }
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

const char* why_apart(Cause cause) {
  switch (cause) {
    case Cause::rates_differ: return " Their learning rates differ at that step.";
    case Cause::began_apart: return " They differed before the first step too.";
    case Cause::gradients_not_reduced: return " No gradients were reduced before that step.";
    case Cause::sharded_replicas:
      return " The sharding keeps these copies, and does not reduce their gradients together.";
    case Cause::unequal_updates: return " One of them took a step that the other did not.";
    default: return "";
  }
}

Message diverged(const Finding& finding) {
  const std::string what = format("The weights of {} differ after optimizer step {}",
                                  rank_words(finding.ranks), number(finding[Fact::optimizer_step]));
  return {"the ranks train different models",
          finding.cause == Cause::never_synced
              ? format("{}. The ranks share out the rows, but nothing keeps {} alike, so each copy "
                       "learns from its own rows alone.",
                       what, printable(finding.detail))
              : format("{}, though they are replicas of one model.{} Nothing is raised, and a "
                       "checkpoint holds only one rank's copy.",
                       what, why_apart(finding.cause))};
}

Message resumed(const Finding& finding) {
  const bool has_rows = finding.has(Fact::rows);
  const Count count = finding[has_rows ? Fact::rows : Fact::batches];
  const std::string lost = counted(count, has_rows ? "row" : "batch");
  const std::string reads = counted(count, has_rows ? "read" : "batch");
  if (finding.id == FindingId::resume_skips_rows) {
    return {format("the resume loses {}", lost),
            format("The restarted job lacks {} that the uninterrupted job trained on.", reads)};
  }
  return {format("the resume repeats {}", lost),
          format("The restarted job trains on {} that the uninterrupted job does not have there.",
                 reads)};
}

Message lost_state(const Finding& finding) {
  const std::string step = number(finding[Fact::optimizer_step]);
  switch (finding.cause) {
    case Cause::lost_rates:
      return {"the resume changes the learning rate",
              format("At optimizer step {}, the restarted job has the learning rate {}. It does "
                     "not go on with its schedule.",
                     step, finding.detail)};
    case Cause::lost_optimizer:
      return {"the resume drops the optimizer's state",
              format("The restarted job takes optimizer step {} without the state, such as "
                     "momentum, that the optimizer had then.",
                     step)};
    case Cause::lost_weights:
      return {"the resume drops the weights",
              format("The restarted job goes on at optimizer step {}, but with the weights that it "
                     "first began with.",
                     step)};
    default:
      return {
          "the resume gives other weights",
          format("From optimizer step {} on, the restarted job has other weights than an "
                 "uninterrupted one. "
                 "A random generator that is not saved does that, and so do rows in another order.",
                 step)};
  }
}

Message about_files(const Finding& finding) {
  const std::string path = printable(finding.detail);
  if (finding.id == FindingId::needs_shared_disk) {
    return {"the nodes need a shared disk",
            format("A rank reads {}, which only another node has written. That works only if all "
                   "nodes see that folder.",
                   path)};
  }
  if (finding.cause == Cause::two_writers)
    return {
        "two ranks write one file",
        format("Two ranks change {} with nothing to order them, so it may end up as a mix of both.",
               path)};
  return {
      "ranks race on a file",
      format("One rank changes {} and another uses it, with nothing to order the two. On a slow "
             "disk, the file is then missing, half written or out of date.",
             path)};
}

Message wrong_device(const Finding& finding) {
  if (finding.cause != Cause::shared_gpu)
    return {"a rank uses the wrong device", printable(finding.detail)};
  return {"ranks share a GPU",
          format("{} of one node all use GPU {} in an NCCL collective, which NCCL refuses.",
                 capitalised(rank_words(finding.ranks)), printable(finding.detail))};
}

Message timed_out(const Finding& finding) {
  if (finding.cause == Cause::never_awaited) {
    return {"a collective is never completed",
            format("{} a collective that rank {} never does. gloo lets that pass. NCCL waits for "
                   "it when the job ends.",
                   ranks_do(finding.ranks, "issues", "issue"), finding[Fact::peer])};
  }
  return {
      "a rank waits for a peer that has finished",
      format("{} for rank {}, which has finished.{} That ends in a time-out, or on a closed "
             "connection.",
             ranks_do(finding.ranks, "waits", "wait"), finding[Fact::peer],
             finding.has(Fact::step) ? format(" The wait begins{}.", when_words(finding)) : "")};
}

/// Why rows went unread or were repeated, where `run` saw more than `check` would say.
const char* why_rows(Cause cause) {
  switch (cause) {
    case Cause::ordinary_tail:
      return "That is the sampler's ordinary tail, under one global batch.";
    case Cause::stops_early:
      return "The loop ends before its loader does, though on one rank it takes every batch.";
    case Cause::loop_skips:
      return "The loop passes over their batches, though it does not on one rank.";
    case Cause::stopped_together:
      return "`stop_together` leaves them when the first rank runs out. Their share is smaller on "
             "more data.";
    case Cause::counted_padding:
      return "They are the sampler's padding, and no result that holds them is cut or masked, so a "
             "metric counts them.";
    case Cause::leaves_torch:
      return "They are the sampler's padding. The gathered rows leave torch with them, and "
             "lockstep cannot see whether they are cut later.";
    default: return nullptr;
  }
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
  if (finding.cause == Cause::varies_with_ranks) {
    return Message{"rows go unread",
                   format("The loaders give {} here, and {} on {} ranks. So on at least one of the "
                          "two, some rows are never read.",
                          counted(finding[Fact::rows], "distinct row"),
                          number(finding[Fact::needs_rows]), number(finding[Fact::world_size]))};
  }
  if (const char* why = why_rows(finding.cause)) {
    message->message = format("In {}, {}. {}", pass_words(finding), message->headline, why);
  } else {
    message->message += format(" This is in {}.", pass_words(finding));
  }
  if (finding.detail == "eval") message->headline += " in an evaluation";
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
    case FindingId::collective_timeout: return timed_out(finding);
    case FindingId::resume_loses_state: return lost_state(finding);
    case FindingId::file_race:
    case FindingId::needs_shared_disk: return about_files(finding);
    case FindingId::wrong_device: return wrong_device(finding);
    case FindingId::unsupported_call:
      return Message{"NCCL refuses a call", printable(finding.detail)};
    case FindingId::group_order:
      return Message{"ranks use two groups in opposite orders",
                     "The ranks issue collectives to two NCCL groups in opposite orders. Whether "
                     "that hangs depends on the GPUs and on NCCL's release."};
    case FindingId::unreached_collective:
      return Message{
          "some collectives never ran",
          "No rank reached these lines, so nothing is known of the collectives behind them."};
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

/// What `--inject` made happen: in a few words that can follow "if", and in a sentence.
Message event_words(const referee::Injection& injected) {
  const referee::EventWords& words = referee::words_of(injected.event);
  const std::string where =
      format("rank {} at its batch {}", injected.rank.value_or(0), injected.batch);
  const std::string deed = format(fmt::runtime(words.deed), fmt::arg("where", where),
                                  fmt::arg("signal", printable(injected.signal)));
  return {std::string(words.condition), format("lockstep {}.", deed)};
}

}  // namespace

std::optional<Message> word_script_finding(const Finding& finding, const Scenario& scenario) {
  if (finding.sites.empty() && finding.cause != Cause::observed) return std::nullopt;
  std::optional<Message> message = word_in_any_start(finding, scenario);
  if (!message) return message;
  if (finding.has(Fact::restart))
    message->message += format(" This is after restart {}.", finding[Fact::restart]);
  if (finding.injected.empty()) return message;
  const bool hangs =
      finding.id == FindingId::collective_timeout || finding.id == FindingId::collective_mismatch;
  const Message event = event_words(referee::injection_of(finding.injected));
  return Message{format("{} if {}", hangs ? "the job hangs" : message->headline, event.headline),
                 format("{} {}", event.message, message->message)};
}

}  // namespace lockstep::reports
