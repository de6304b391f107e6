#include "reports/messages/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/messages/words.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

using explain::ExplainedAttempt;
using explain::Pattern;
using explain::RankRow;
using explain::State;

constexpr std::string_view kCollectDumps =
    "Next time, set TORCH_FR_BUFFER_SIZE=2000, TORCH_NCCL_TRACE_BUFFER_SIZE=2000 and "
    "TORCH_NCCL_DUMP_ON_TIMEOUT=1, so that every rank leaves a Flight Recorder dump.";

std::string_view by_size(const RankSet& ranks, std::string_view one, std::string_view several) {
  return ranks.size() == 1 ? one : several;
}

bool has_suspect_in(const ExplainedAttempt& attempt, State state) {
  return std::ranges::any_of(
      attempt.rows, [&](const RankRow& row) { return row.is_suspect && row.state == state; });
}

std::string awaited_words(const ExplainedAttempt& attempt) {
  return attempt.call ? call_words(*attempt.call) : "a collective";
}

std::string sized_call_words(const explain::Call& call) {
  if (!call.elements) return call_words(call);
  return fmt::format("{}{} {}", call_words(call),
                     call.peer || call.group > explain::kDefaultGroup ? ", with" : " of",
                     counted(*call.elements, "element"));
}

std::string waiters_words(const ExplainedAttempt& attempt) {
  return attempt.waiting.size() == 1 ? rank_words(attempt.waiting)
                                     : counted(attempt.waiting.size(), "rank");
}

std::string failure_words(const explain::RankError& error, bool are_several) {
  using Cause = explain::RankError::Cause;
  const std::string name = printable(error.name);
  if (error.cause == Cause::exception) return "failed with " + name;
  return fmt::format("{} killed{}", are_several ? "were" : "was",
                     error.cause == Cause::signal ? " by " + name : "");
}

Message failure_message(const ExplainedAttempt& attempt) {
  if (attempt.involved.empty()) {
    return {"a rank failed first, and the input does not give its global rank",
            fmt::format("The launcher reports {}.", printable(attempt.remark->text))};
  }
  const RankRow& first = *std::ranges::find(attempt.rows, State::failed, &RankRow::state);
  const std::string error = printable(first.error.summary);
  const std::string who = attempt.suspects.empty() ? "every rank" : rank_words(attempt.involved);
  const std::string what = failure_words(first.error, attempt.suspects.size() > 1);
  const std::string where = first.place.line > 0 ? " at " + code_words(first.place) : "";
  return {attempt.waiting.empty()
              ? fmt::format("{} {}", who, what)
              : fmt::format("{} {}, and left {} waiting", who, what, waiters_words(attempt)),
          fmt::format("{} failed{}: {}", capitalised(who), where, error)};
}

Message absence_message(const ExplainedAttempt& attempt) {
  const RankSet& suspects = attempt.suspects;
  const std::string headline =
      fmt::format("{} waited for {}{}", waiters_words(attempt), rank_words(suspects),
                  !attempt.call          ? ""
                  : attempt.call->number ? ", which never entered " + call_words(*attempt.call)
                                         : " in " + call_words(*attempt.call));
  if (has_suspect_in(attempt, State::silent)) {
    return {
        headline,
        fmt::format("{} nothing of a wait, in a log where its neighbours do. Every "
                    "other rank that may be awaited was waiting too{}. If that rank's lines are "
                    "only missing from the input, no rank is singled out.",
                    ranks_do(suspects, "says", "say"),
                    attempt.knows_world_size
                        ? ""
                        : fmt::format(", if the job had {}", counted(attempt.world_size, "rank")))};
  }
  if (has_suspect_in(attempt, State::quiet))
    return {headline,
            fmt::format("{} the only rank that shows no wait.", ranks_do(suspects, "is", "are"))};
  return {headline,
          fmt::format(
              "{} no collective open{}, so the chain of waits ends there.",
              ranks_do(suspects, "has", "have"),
              has_suspect_in(attempt, State::behind) ? ", or one that peers have finished" : "")};
}

Message mismatch_message(const ExplainedAttempt& attempt) {
  const RankSet& suspects = attempt.suspects;
  const std::string place =
      attempt.call->number ? "as collective " + number(*attempt.call->number) : "at once";
  const std::string rule =
      "The ranks of a group must make the same calls, in one order and with equal sizes.";
  if (suspects.empty()) {
    return {fmt::format("{} made different calls {}", rank_words(attempt.involved), place),
            rule + " No call here has a majority of its group, so no rank is singled out."};
  }
  const RankRow& odd = attempt.rows.front();
  return {fmt::format(
              "{} called {}, which the other {} did not", rank_words(suspects),
              odd.state == State::waiting && attempt.rows.front().ranks.size() == suspects.size()
                  ? sized_call_words(odd.call)
                  : "something",
              counted(attempt.involved.size() - suspects.size(), "rank")),
          fmt::format("{} {} the minority.", rule, ranks_do(suspects, "is", "are"))};
}

Message deadlock_message(const ExplainedAttempt& attempt) {
  if (attempt.suspects.empty()) {
    return {
        fmt::format("{} wait for each other, in different groups", rank_words(attempt.involved)),
        "One of them skipped a call, or made two in the wrong order. Both leave the same traces, "
        "so no rank is singled out."};
  }
  return {
      fmt::format("{} waited in another group than the other {}", rank_words(attempt.suspects),
                  counted(attempt.involved.size() - attempt.suspects.size(), "rank")),
      fmt::format(
          "The groups have the same members, and each side waits for the other. {} the minority.",
          ranks_do(attempt.suspects, "is", "are"))};
}

Message same_collective_message(const ExplainedAttempt& attempt) {
  const bool is_whole_job = attempt.involved.size() == attempt.world_size;
  const std::string who =
      !is_whole_job              ? fmt::format("all of {} were", rank_words(attempt.involved))
      : attempt.knows_world_size ? fmt::format("all {} were", counted(attempt.world_size, "rank"))
                                 : "every rank that the input shows was";
  const bool may_have_more = is_whole_job && !attempt.knows_world_size;
  return {fmt::format("{} in {}", who, awaited_words(attempt)),
          fmt::format(
              "{}o rank is missing from the call, and none is seen to disagree. That points "
              "away from the script, and to the network, a GPU or a timeout that is too short.",
              may_have_more
                  ? fmt::format("If the job had only {}, n", counted(attempt.world_size, "rank"))
                  : "N")};
}

}  // namespace

std::string call_words(const explain::Call& call) {
  if (call.peer)
    return fmt::format("{} {} rank {}", call.kind, call.kind == "send" ? "to" : "from", *call.peer);
  std::string words = call.kind == "backward" ? "the backward pass"
                      : !call.kind.empty()    ? call.kind
                      : call.number           ? "collective"
                                              : "a collective";
  if (call.number) words += " " + number(*call.number);
  if (!call.group.empty() && call.group != explain::kDefaultGroup)
    words += fmt::format(" of {}{}", explain::is_local_group_name(call.group) ? "" : "group ",
                         printable(call.group));
  return words;
}

std::string state_words(const RankRow& row) {
  const explain::Call& call = row.call;
  switch (row.state) {
    case State::failed: return printable(row.error.summary);
    case State::behind:
      return fmt::format("stuck in {}, which peers have finished", call_words(call));
    case State::idle: return call.number ? "idle after " + call_words(call) : "idle";
    case State::quiet: return "shows no wait";
    case State::silent: return "silent";
    case State::waiting: break;
  }
  std::string words = "in " + sized_call_words(call);
  if (call.waited_ms > 0)
    return words + fmt::format(", for {} s", number((call.waited_ms + 500) / 1000));
  return call.lost_peer && call.source != explain::Call::Source::watchdog
             ? words + ", until a peer left"
             : words;
}

std::string code_words(const explain::Place& place) {
  return place.line > 0 ? fmt::format("{}:{}", printable(place.file), place.line) : "";
}

std::string citation_words(const explain::Explanation& explanation, explain::Citation from) {
  if (from.file < 0) return "";
  const std::string& path = explanation.files[from.file].path;
  const std::string name = path == "-" ? "stdin" : printable(path);
  return from.line > 0 ? fmt::format("{}:{}", name, from.line) : name;
}

Message message_of(const ExplainedAttempt& attempt) {
  const std::string remark = attempt.remark ? printable(attempt.remark->text) : "";
  switch (attempt.pattern) {
    case Pattern::rank_failed: return failure_message(attempt);
    case Pattern::calls_differ: return mismatch_message(attempt);
    case Pattern::deadlock: return deadlock_message(attempt);
    case Pattern::never_came: return absence_message(attempt);
    case Pattern::same_collective: return same_collective_message(attempt);
    case Pattern::sizes_differ:
      return {
          "ranks gave one collective different sizes",
          "gloo received more bytes than it had room for, so the ranks were in different calls, "
          "or gave one call different sizes. Whichever rank has the smaller buffer aborts, and "
          "it may be the one that is right, so no rank is singled out."};
    case Pattern::left_behind:
      return {
          fmt::format(
              "{} stuck in a collective that {} peers have finished",
              rank_words(attempt.suspects) + std::string(by_size(attempt.suspects, " is", " are")),
              by_size(attempt.suspects, "its", "their")),
          fmt::format(
              "{} not finished {}, and others of the group have. So the chain of waits ends there.",
              ranks_do(attempt.suspects, "has", "have"),
              attempt.suspects.size() == 1 ? awaited_words(attempt) : "the calls below")};
    case Pattern::several_absent:
      return {fmt::format("{} waited in {}, and the input does not show for whom",
                          waiters_words(attempt), awaited_words(attempt)),
              fmt::format("{} no wait. But a rank may be silent because its lines are not in the "
                          "input, or because it "
                          "was stopped before its own timeout, and many may be idle because the "
                          "few should not have called.",
                          ranks_do(attempt.involved, "shows", "show"))};
    case Pattern::unclear_waits:
      return {
          "ranks were waiting, and the input does not show for whom",
          "The input does not tie the waits to one call of one group. A rank that waits in another "
          "place than the rest may be the only one that is right."};
    case Pattern::no_waits:
      return {
          "the input shows trouble, and not its cause",
          remark.empty()
              ? "No dump has a collective open, and some ranks left none."
              : "No rank is seen to wait, or to fail first. The first sign of trouble: " + remark};
    case Pattern::no_failure: break;
  }
  return {"the input shows no failure",
          "It has no timeout, no open collective, no traceback and no rank that was killed."};
}

std::string next_words(const ExplainedAttempt& attempt) {
  const std::string suspects = attempt.suspects.empty() ? "" : rank_words(attempt.suspects);
  switch (attempt.pattern) {
    case Pattern::no_failure:
      return "If the job hung, it may have been stopped before its timeout. Give its standard "
             "error "
             "too, and set a `timeout` in `init_process_group` that is shorter than you will wait.";
    case Pattern::rank_failed:
      return "Deal with that failure, since any timeouts are only its result. If a process was "
             "killed, its node's `dmesg` or Slurm's `sacct` may say why.";
    case Pattern::never_came:
      return fmt::format(
          "Find out what {} did instead. A rank that runs out of batches, saves a checkpoint alone "
          "or "
          "waits for its loader looks like this.",
          suspects);
    case Pattern::left_behind:
      return fmt::format(
          "Check the GPU and the links of {}, with `dmesg` for Xid errors and `nvidia-smi -q`.",
          suspects);
    case Pattern::calls_differ:
    case Pattern::deadlock:
      return "Look for a branch that only some ranks take, such as a skipped batch, an epoch that "
             "ends early or a metric that one rank reduces.";
    case Pattern::sizes_differ:
      return "Set TORCH_DISTRIBUTED_DEBUG=DETAIL, so that each rank reports its own call.";
    case Pattern::same_collective:
      return fmt::format(
          "{}Look in each node's `dmesg` for Xid and link errors, and run with NCCL_DEBUG=INFO. {}",
          attempt.knows_world_size
              ? ""
              : "If the job had more ranks, give --world-size and their logs. ",
          attempt.call->source == explain::Call::Source::dump ? "" : kCollectDumps);
    case Pattern::several_absent:
    case Pattern::unclear_waits:
    case Pattern::no_waits: break;
  }
  return fmt::format("Give the logs of every node, and any dumps. {}", kCollectDumps);
}

std::string rehearsal_command(const ExplainedAttempt& attempt) {
  if (attempt.pattern == Pattern::same_collective || attempt.pattern == Pattern::left_behind)
    return "";
  const std::string script = attempt.script.empty() ? "train.py" : printable(attempt.script);
  return shell_command({"lockstep", "run", script.starts_with('-') ? "./" + script : script});
}

std::string prediction_words(const explain::Prediction& prediction, const Scenario& scenario) {
  using explain::Agreement;
  if (prediction.agreement == Agreement::no_hang)
    return "`check` predicts no hang for this scenario, so the way that its rows are split does "
           "not explain this.";
  if (prediction.agreement == Agreement::undecided)
    return "`check` cannot tell whether this scenario hangs. Run it by itself to see why.";
  const std::string_view lead =
      prediction.agreement == Agreement::same_ranks
          ? "`check` predicts this for the scenario, on these very ranks."
      : prediction.agreement == Agreement::other_ranks
          ? "`check` predicts that this scenario fails too, but not as the input shows."
          : "`check` predicts that this scenario fails, and the input singles out no rank to "
            "compare.";
  return fmt::format("{} {}", lead, message_of(*prediction.finding, scenario).message);
}

}  // namespace lockstep::reports
