#include "sim/explain/logs/log_formats.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include "sim/base/text.hpp"
#include "sim/explain/logs/error_kinds.hpp"

namespace lockstep::explain {
namespace {

template <JobEvent Meaning>
void read_event(const LogLine& line, Clues& clues) {
  clues.add(line.speaker, Happened{Meaning, excerpt_of(line.text)});
}

/// Any other line of the watchdog's shows a rank. At the level "error", it is a part of a report.
void read_other_nccl_line(const LogLine& line, Clues& clues) {
  const bool is_error = trimmed(line.text).starts_with("[E");
  if (is_error) read_event<JobEvent::trouble>(line, clues);
  clues.add(line.speaker, Spoke{.reports_failure = is_error});
}

void add_ranks(std::optional<Count> count, bool is_whole_job, Clues& clues) {
  if (count > 0 && count <= kMostRanks) clues.add({}, HasRanks{*count, is_whole_job});
}

// NCCL's watchdog.

/// Reads "[Rank 3]", "[PG 1 Rank 3]", "[PG 1 (tp) Rank 3]" or "[PG ID 5 PG GUID 35(tp) Rank 3]".
Waited group_of_line(const LogLine& line) {
  Waited waited{.call = {.source = Call::Source::watchdog}};
  const LogLine tag{{}, line.between("[PG ", "]")};
  const auto rank = tag.text.empty() ? line.number_after("[Rank ", "]") : tag.number_after("Rank ");
  if (rank >= 0 && rank < kMostRanks) waited.call.group_rank = rank;
  if (!tag.has("Rank ")) return waited;
  const bool has_name = tag.has("GUID ");
  const std::string_view name = has_name ? tag.after("GUID ") : tag.text;
  waited.call.group = excerpt_of(name.substr(0, name.find_first_of("( ")));
  // Without a GUID, the number is the rank's own for the group, and only 0 means the same to all.
  if (!has_name && waited.call.group != kDefaultGroup)
    waited.call.group = local_group_name(waited.call.group);
  waited.group_title = excerpt_of(tag.between("(", ")"));
  return waited;
}

/// "[Rank 3] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9, OpType=ALLREDUCE,
/// NumelIn=4, NumelOut=4, Timeout(ms)=600000) ran for 600013 milliseconds before timing out."
void read_watchdog_timeout(const LogLine& line, Clues& clues) {
  Waited waited = group_of_line(line);
  Call& call = waited.call;
  call.number = line.number_after("SeqNum=", ",");
  call.kind = kind_of_call(line.between("OpType=", ","));
  call.waited_ms = std::max<Count>(line.number_after("ran for ", " ").value_or(0), 0);
  const auto in = line.number_after("NumelIn=", ",");
  const auto out = line.number_after("NumelOut=", ",");
  if (in >= 0) call.elements = in;
  if (in > 0 && out > 0 && (call.kind == "all-gather" || call.kind == "reduce-scatter")) {
    const auto [part, whole] = std::minmax(*in, *out);
    if (whole > part && whole % part == 0 && whole / part <= kMostRanks)
      call.group_size = whole / part;
  }
  // The same words come again in the exception that ends the process.
  waited.is_first_report = line.has("Watchdog caught") && !line.has("with exception") &&
                           !line.has("what():") && !line.has("Error: ");
  clues.add(line.speaker, std::move(waited));
}

/// "[PG ID 0 PG GUID 0(default_pg) Rank 3] failure detected by watchdog at work sequence id: 9 ..."
/// Earlier releases say "detected by watchdog at work: 9," and "Timeout at NCCL work: 9,".
void read_failed_work(const LogLine& line, Clues& clues) {
  Waited waited = group_of_line(line);
  for (const std::string_view phrase : {"sequence id: ", "at work: ", "at NCCL work: "}) {
    if (!waited.call.number) waited.call.number = line.number_after(phrase, ", ");
  }
  waited.call.lost_peer = !line.has("Timeout at");  // Another line may yet show a timeout.
  clues.add(line.speaker, std::move(waited));
}

/// "[PG ... Rank 3] Received a dump signal due to a collective timeout from rank 5 and we will try
/// our best to dump the debug info. Last enqueued NCCL work: 8, last completed NCCL work: 8."
void read_dump_signal(const LogLine& line, Clues& clues) {
  const Call own = group_of_line(line).call;
  const bool is_default = own.group.empty() || own.group == kDefaultGroup;
  const auto rank = is_default && !own.group.empty() ? own.group_rank : line.speaker.rank;
  const auto enqueued = line.number_after("Last enqueued NCCL work: ", ",");
  const auto completed = line.number_after("last completed NCCL work: ", ".");
  if (is_default && enqueued && completed) clues.add_about(rank, Counted{*enqueued, *completed});
  const LogLine sender{{}, line.after(" from ")};
  const bool is_own_timeout = sender.has("this local rank");
  if (is_own_timeout && enqueued && enqueued == completed)
    read_event<JobEvent::other_groups>(line, clues);
  clues.add_about(is_own_timeout ? rank : sender.number_after("rank ", " .,"), Waited{});
  read_event<JobEvent::trouble>(line, clues);
}

/// "[PG ... Rank 3] Process group watchdog thread terminated with exception: CUDA error: ..."
void read_watchdog_exception(const LogLine& line, Clues& clues) {
  LogLine error{line.speaker, line.after("terminated with exception: ")};
  const Call own = group_of_line(line).call;
  if (own.group == kDefaultGroup) error.speaker.rank = own.group_rank;
  // The watchdog only polls the GPU and NCCL, and the rest of a line may have been cut off.
  if (error.has("CUDA") || error.has("HIP") || error.has("NCCL error"))
    read_exception(error, {}, /*is_in_collective=*/true, clues);
  read_event<JobEvent::trouble>(line, clues);
}

/// "[Rank 3] Some NCCL operations have failed or timed out. ..."
void read_teardown(const LogLine& line, Clues& clues) {
  clues.add(line.speaker, Spoke{});
  clues.add_about(line.speaker.rank, Waited{.call = {.lost_peer = true}});
  read_event<JobEvent::trouble>(line, clues);
}

// Exceptions that may stand without their traceback.

void read_lone_exception(const LogLine& line, Clues& clues) {
  read_exception(line, {}, /*is_in_collective=*/false, clues);
}

/// A job may catch this error and log it, so it counts only as the last line of a traceback would.
void read_out_of_memory(const LogLine& line, Clues& clues) {
  if (line.speaker.rank && line.text.starts_with(" torch.")) read_lone_exception(line, clues);
}

/// "[Rank 0]: Ranks 2, 3 failed to pass monitoredBarrier in 2000 ms"
void add_missed_ranks(const LogLine& line, const Call& call, Clues& clues) {
  // The numbers are ranks within the group. They are global only in the default group, where the
  // speaker is rank 0 and any traceback passes no group.
  if (line.speaker.rank.value_or(0) != 0) return;
  if (call.source == Call::Source::stack && call.group != kDefaultGroup) return;
  std::string_view ranks = line.between("]: Rank", " failed to pass monitoredBarrier");
  if (ranks.starts_with('s')) ranks.remove_prefix(1);
  for (const std::string_view rank : split(ranks, ','))
    clues.add_about(LogLine{{}, rank}.number_after(""), WasMissed{});
}

/// "Detected mismatch between collectives on ranks. Rank 1 is running collective:
/// CollectiveFingerPrint(SequenceNumber=9, OpType=ALLREDUCE, TensorShape=[2, 3], ...), but ..."
void describe_fingerprint(const LogLine& line, Call& call) {
  const LogLine own{{}, line.between("CollectiveFingerPrint(", ", but Rank")};
  // The ranks compare their calls as they come, so those that raise this were in one meeting.
  if (line.speaker.rank && line.number_after("on ranks. Rank ", " ") == line.speaker.rank)
    call.group = std::string(kDefaultGroup);
  call.kind = kind_of_call(own.after("OpType="));
  if (!own.has("TensorShape=[")) return;
  call.elements = 1;
  for (const std::string_view size : split(own.between("TensorShape=[", "]"), ',')) {
    const Count length = std::max<Count>(LogLine{{}, size}.number_after("").value_or(1), 0);
    call.elements = saturating_mul(*call.elements, length);
  }
}

// Launchers.

/// "E1231 10:57:06.898000 3949 api.py:1002] failed (exitcode: 1) local_rank: 1 (pid: 3952) of ..."
void read_first_failure(const LogLine& line, Clues& clues) {
  const auto status = line.number_after("(exitcode: ", ")");
  const auto local_rank = line.number_after("local_rank: ", " ");
  const auto process = line.number_after("(pid: ", ")");
  if (!status || !process || !(local_rank >= 0 && local_rank < kMostRanks))
    return read_event<JobEvent::ends>(line, clues);
  const std::vector<std::string_view> words = split(line.text, ' ');
  const std::string_view launcher = words.size() > 2 && is_digits(words[2]) ? words[2] : "";
  clues.add(line.speaker, FailedFirst{excerpt_of(launcher), *local_rank, *process, *status});
}

/// "Sending process 3951 closing signal SIGTERM"
void read_stopping(const LogLine& line, Clues& clues) {
  if (const auto process = line.number_after("process ", " "))
    clues.add(line.speaker, Stopping{*process});
}

/// "  rank      : 10 (local_rank: 2)"
void read_listed_rank(const LogLine& line, Clues& clues) {
  const auto rank = line.number_after(":", " ");
  const auto local_rank = line.number_after("(local_rank: ", ")");
  if (local_rank >= 0 && rank >= local_rank && rank < kMostRanks)
    clues.add(line.speaker, ListedRank{*rank, *local_rank});
}

/// "  exitcode  : -9 (pid: 4942)"
void read_listed_status(const LogLine& line, Clues& clues) {
  const auto status = line.number_after("exitcode  :", " ");
  const auto process = line.number_after("(pid: ", ")");
  if (status && process) clues.add(line.speaker, ListedStatus{*process, *status});
}

void read_root_cause(const LogLine& line, Clues& clues) {
  clues.add(line.speaker, ListedRootCause{});
}

/// torchrun at INFO: "  global_ranks=[8, 9, 10, 11]"
void read_node_ranks(const LogLine& line, Clues& clues) {
  const std::vector<std::string_view> ranks = split(line.between("global_ranks=[", "]"), ',');
  const auto first = LogLine{{}, ranks.front()}.number_after("");
  const auto last = LogLine{{}, ranks.back()}.number_after("");
  if (first >= 0 && last < kMostRanks && last == *first + std::ssize(ranks) - 1)
    clues.add(line.speaker, Node{*first, *last});
}

/// mp.spawn: "process 2 terminated with signal SIGKILL", or "with exit code 1"
void read_spawned_exit(const LogLine& line, Clues& clues) {
  const auto index = line.number_after("process ", " ");
  if (!(index >= 0 && index < kMostRanks)) return read_event<JobEvent::ends>(line, clues);
  const Count status = line.has("SIGKILL")   ? -SIGKILL
                       : line.has("SIGSEGV") ? -SIGSEGV
                       : line.has("SIGABRT") ? -SIGABRT
                       : line.has("signal")  ? -SIGTERM
                                             : 1;
  clues.add(line.speaker, FailedFirst{.local_rank = *index, .process = -1, .status = status});
}

/// "srun: error: node7: task 37: Out Of Memory"
void read_slurm_task(const LogLine& line, Clues& clues) {
  const auto task = line.number_after(": task ", ":");
  const std::string how = excerpt_of(LogLine{{}, line.after(": task ")}.after(": "));
  const bool was_killed = how.starts_with("Out Of Memory") || how.starts_with("Killed") ||
                          how.starts_with("Segmentation fault") || how.starts_with("Bus error");
  const bool has_reported = how.starts_with("Aborted") || how.starts_with("Exited with");
  if (task >= 0 && task < kMostRanks)
    clues.add(line.speaker, TaskEnded{*task, how, was_killed, has_reported});
  if (line.has(": task")) read_event<JobEvent::ends>(line, clues);
}

constexpr auto kFormats = std::to_array<LogFormat>({
    // Ray prints one of several like lines, so the others' ranks seem silent.
    {"x across cluster]", read_event<JobEvent::drops_lines>, /*is_suffix=*/true},

    {"Watchdog caught collective", read_watchdog_timeout},
    {"WorkNCCL(SeqNum=",
     [](const LogLine& line, Clues& clues) {
       if (line.has("before timing out")) read_watchdog_timeout(line, clues);
     }},
    {"detected by watchdog at work", read_failed_work},
    {"Timeout at NCCL work: ", read_failed_work},
    {"Last enqueued NCCL work: ", read_dump_signal},
    {"thread terminated with exception: ", read_watchdog_exception},
    {"watchdog got stuck", read_event<JobEvent::trouble>},
    {"Heartbeat monitor timed out", read_event<JobEvent::trouble>},
    {"Some NCCL operations have failed", read_teardown},
    {"Observed flight recorder dump signal", read_event<JobEvent::trouble>},

    {"op.preamble.length <= op.nbytes", read_event<JobEvent::sizes_differ>},
    {"ms for recv operation to complete", read_lone_exception},
    {"ms for send operation to complete", read_lone_exception},
    {"] Connection closed by peer", read_lone_exception},
    {"]: Connection reset by peer", read_lone_exception},
    {"failed to pass monitoredBarrier", read_lone_exception},
    {"Detected mismatch between collectives", read_lone_exception},
    {"OutOfMemoryError: ", read_out_of_memory},

    {"failed (exitcode: ", read_first_failure},
    {" closing signal SIG", read_stopping},
    {"Root Cause (first observed", read_root_cause},
    {" (local_rank: ", read_listed_rank},
    {"exitcode  : ", read_listed_status},
    {"will restart worker group", read_event<JobEvent::ends>},
    {"death signal, shutting down workers", read_event<JobEvent::cancelled>},
    {"Rendezvous complete for workers", read_event<JobEvent::starts>},
    {"Setting OMP_NUM_THREADS environment", read_event<JobEvent::starts>},
    {" global_ranks=[", read_node_ranks},
    {"ProcessExitedException: ", read_spawned_exit},
    // DeepSpeed's launcher prints the command of its last rank here, whichever has failed.
    {"exits with return code = ", read_event<JobEvent::ends>},
    {"srun: error: ", read_slurm_task},
    {" CANCELLED AT ", read_event<JobEvent::cancelled>},
    {"oom_kill event", read_event<JobEvent::trouble>},
    {"oom-kill event", read_event<JobEvent::trouble>},
    {"collective operation timeout", read_event<JobEvent::trouble>},
    {"errors.ChildFailedError", read_event<JobEvent::trouble>},
    {"Fatal Python error: ", read_event<JobEvent::trouble>},
    {"terminate called after throwing", read_event<JobEvent::trouble>},

    {"global_world_sizes=[",
     [](const LogLine& line, Clues& clues) {
       add_ranks(line.number_after("global_world_sizes=[", ",]"), true, clues);
     }},
    {"dist_world_size=",
     [](const LogLine& line, Clues& clues) {  // DeepSpeed.
       add_ranks(line.number_after("dist_world_size="), true, clues);
     }},
    {"processes registered. Starting with ",
     [](const LogLine& line, Clues& clues) {  // Lightning.
       add_ranks(line.number_after("Starting with ", " "), true, clues);
     }},
    {"using world size: ",
     [](const LogLine& line, Clues& clues) {  // Megatron-LM.
       add_ranks(line.number_after("using world size: ", ","), true, clues);
     }},
    {"- Init COMPLETE",
     [](const LogLine& line, Clues& clues) {  // With NCCL_DEBUG=INFO.
       add_ranks(line.number_after(" nranks ", " "), false, clues);
     }},
    {"connected peer ranks is",
     [](const LogLine& line, Clues& clues) {  // gloo.
       if (const auto peers = line.number_after("is connected to ", " "))
         add_ranks(*peers + 1, false, clues);
     }},
    {"ProcessGroupNCCL.cpp:", read_other_nccl_line},
});

}  // namespace

std::span<const LogFormat> log_formats() { return kFormats; }

void read_exception(const LogLine& line, Call call, bool is_in_collective, Clues& clues) {
  const ErrorKind kind = kind_of_error(line.text, is_in_collective);
  if (kind == ErrorKind::own)
    return clues.add(line.speaker, Raised{excerpt_of(line.text), call.place});
  read_event<JobEvent::trouble>(line, clues);
  if (kind == ErrorKind::stopped || kind == ErrorKind::unclear) return;
  if (kind == ErrorKind::sizes_differ) read_event<JobEvent::sizes_differ>(line, clues);
  if (line.has("WorkNCCL(SeqNum=")) return read_watchdog_timeout(line, clues);
  if (line.has("monitoredBarrier")) add_missed_ranks(line, call, clues);
  const bool is_first_report = call.source == Call::Source::stack;
  if (line.has("CollectiveFingerPrint(")) describe_fingerprint(line, call);
  call.source = Call::Source::stack;
  call.lost_peer = kind != ErrorKind::timeout;
  call.waited_ms = std::max<Count>(line.number_after("Timed out waiting ", "m").value_or(0), 0);
  clues.add(line.speaker, Waited{.call = std::move(call), .is_first_report = is_first_report});
}

}  // namespace lockstep::explain
