#include "tests/support/dead_jobs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "sim/base/json.hpp"
#include "sim/base/text.hpp"

namespace lockstep::test {
namespace {

using Does = LastState::Does;
using Lines = std::vector<std::string>;

Lines traceback_of(const std::string& prefix, const Lines& library_frames,
                   const std::string& error) {
  Lines lines{"Traceback (most recent call last):",
              R"(  File "/job/train.py", line 40, in <module>)", "    step(batch)"};
  lines.insert(lines.end(), library_frames.begin(), library_frames.end());
  lines.push_back(error);
  for (std::string& line : lines) line.insert(0, prefix);
  return lines;
}

Lines watchdog_lines(const LastState& state, Release release) {
  const Count group_rank = state.group_rank < 0 ? state.rank : state.group_rank;
  const std::string start =
      release == Release::v2_1
          ? "[E ProcessGroupNCCL.cpp:475] "
          : fmt::format("[rank{}]:[E704 03:12:09.5 ProcessGroupNCCL.cpp:600] ", state.rank);
  const std::string title = state.group == "0" ? "(default_pg)" : "";
  const std::string tag =
      release == Release::v2_4
          ? fmt::format("[PG {} {}Rank {}] ", state.group, title.empty() ? "" : title + " ",
                        group_rank)
          : fmt::format("[PG ID {} PG GUID {}{} Rank {}] ", title.empty() ? 1 + state.rank % 3 : 0,
                        state.group, title, group_rank);
  const std::string timeout = fmt::format(
      "[Rank {}] Watchdog caught collective operation timeout: WorkNCCL(SeqNum={}, OpType={}, "
      "NumelIn={}, NumelOut={}, Timeout(ms)=600000) ran for {} milliseconds before timing out.",
      group_rank, state.number, state.op, state.elements, state.elements, 600'000 + state.rank);
  const bool waits = state.does == Does::waits;
  const bool is_default = state.group == "0";
  const std::string signal = fmt::format(
      "{}[PG ID 0 PG GUID 0(default_pg) Rank {}] Received a dump signal due to a collective "
      "timeout "
      "from {} and we will try our best to dump the debug info. Last enqueued NCCL work: {}, last "
      "completed NCCL work: {}.This is most likely caused by ...",
      start, state.rank, waits ? "this local rank" : "another rank",
      !is_default ? 4 : state.number - (waits ? 0 : 1), !is_default ? 4 : state.number - 1);
  if (!waits) return release == Release::v2_9 ? Lines{signal} : Lines{};
  Lines lines{start + timeout};
  if (release == Release::v2_9) {
    lines.push_back(
        fmt::format("{0}{1} failure detected by watchdog at work sequence id: {2} PG status: last "
                    "enqueued work: {2}, last completed work: {3}",
                    start, tag, state.number, state.number - 1));
    lines.push_back(signal);
  } else if (release != Release::v2_1) {
    lines.push_back(
        fmt::format("{0}{1}Exception (either an error or timeout) detected by watchdog at work: "
                    "{2}, last enqueued NCCL work: {2}, last completed NCCL work: {3}.",
                    start, tag, state.number, state.number - 1));
  }
  lines.push_back(start + "Some NCCL operations have failed or timed out.");
  lines.push_back(fmt::format(
      "  what():  {} watchdog thread terminated with exception: {}",
      release == Release::v2_1 ? fmt::format("[Rank {}] NCCL", group_rank) : tag + "Process group",
      timeout));
  return lines;
}

void add_pickle(const Value& value, std::string& bytes) {
  const auto add_number = [&](char opcode, Count number) {
    bytes += opcode;
    for (int byte = 0; byte < 4; ++byte) bytes += static_cast<char>(number >> 8 * byte);
  };
  const auto add_text = [&](const std::string& text) {
    add_number('X', std::ssize(text));
    bytes += text;
  };
  if (const Array* items = value.as_array()) {
    bytes += "](";
    for (const Value& item : *items) add_pickle(item, bytes);
    bytes += 'e';
  } else if (const Object* members = value.as_object()) {
    bytes += "}(";
    for (const Member& member : *members) {
      add_text(member.name);
      add_pickle(member.value, bytes);
    }
    bytes += 'u';
  } else if (value.as_text() != nullptr) {
    add_text(*value.as_text());
  } else if (value.as_whole() != nullptr) {
    add_number('J', *value.as_whole());
  } else {
    bytes += value.is_null() ? 'N' : *value.as_bool() ? '\x88' : '\x89';
  }
}

}  // namespace

std::vector<std::string> lines_of(const LastState& state, Release release) {
  const std::string prefix = release == Release::v2_1 ? "" : fmt::format("[rank{}]: ", state.rank);
  if (state.does == Does::vanishes) return {};
  if (state.does == Does::raises) return traceback_of(prefix, {}, "ValueError: one row is too few");
  if (release != Release::gloo) return watchdog_lines(state, release);
  if (state.does == Does::idles) return {};
  return traceback_of(
      prefix,
      {R"(  File "/env/site-packages/torch/distributed/distributed_c10d.py", line 7, in )" +
           lowercase(state.op),
       "    work.wait()"},
      "RuntimeError: [../gloo/transport/tcp/unbound_buffer.cc:81] Timed out waiting 600000ms for "
      "recv operation to complete");
}

std::string log_of(const std::vector<LastState>& states, Release release) {
  std::string log;
  for (const LastState& state : states) {
    for (const std::string& line : lines_of(state, release)) log += line + "\n";
  }
  return log;
}

std::vector<LastState> all_wait_but(Count world_size, const std::vector<LastState>& odd) {
  std::vector<LastState> states(world_size);
  for (Count rank = 0; rank < world_size; ++rank) states[rank].rank = rank;
  for (const LastState& state : odd) states[state.rank] = state;
  return states;
}

std::string torchrun_ending(Count first_rank, Count ranks, Count failed_rank, Count status) {
  const std::string start = fmt::format(
      "704 03:13:10.2 {} torch/distributed/elastic/multiprocessing/api.py:900]", 50 + first_rank);
  const auto listed = [&](Count rank, Count code) {
    return fmt::format(
        "[0]:\n  host      : node\n  rank      : {} (local_rank: {})\n  exitcode  : {} (pid: {})\n",
        rank, rank - first_rank, code, 1000 + rank);
  };
  std::string stopped;
  std::string others;
  for (Count rank = first_rank; rank < first_rank + ranks; ++rank) {
    if (rank == failed_rank) continue;
    stopped += fmt::format("W{} Sending process {} closing signal SIGTERM\n", start, 1000 + rank);
    others += listed(rank, -15);
  }
  return fmt::format(
      "{}E{} failed (exitcode: {}) local_rank: {} (pid: {}) of binary: python\nFailures:\n{}Root "
      "Cause (first observed failure):\n{}",
      stopped, start, status, failed_rank - first_rank, 1000 + failed_rank, others,
      listed(failed_rank, status));
}

std::string dump_of(const LastState& state, Count world_size) {
  const auto entry = [](Count number, const std::string& op, Count elements, bool is_done) {
    return fmt::format(
        R"({{"pg_id":0,"process_group":["0","default_pg"],"collective_seq_id":{},"p2p_seq_id":0,)"
        R"("profiling_name":"nccl:{}","input_sizes":[[{}]],"input_dtypes":["Float"],"is_p2p":false,)"
        R"("state":"{}","retired":{},"frames":[{{"name":"f","filename":"/job/train.py","line":40}}]}})",
        number, lowercase(op), elements, is_done ? "completed" : "scheduled", is_done);
  };
  const bool waits = state.does == Does::waits;
  std::vector<Count> ranks(world_size);
  std::iota(ranks.begin(), ranks.end(), 0);
  return fmt::format(
      R"({{"version":"2.9","pg_config":{{"0":{{"name":"0","desc":"default_pg","ranks":"[{}]"}}}},)"
      R"("pg_status":{{"0":{{"last_enqueued_collective":{},"last_completed_collective":{}}}}},"entries":[{}{}]}})",
      fmt::join(ranks, ", "), state.number - (waits ? 0 : 1), state.number - 1,
      entry(state.number - 1, "ALLREDUCE", 640, true),
      waits ? "," + entry(state.number, state.op, state.elements, false) : "");
}

std::string pickled(std::string_view json) {
  std::string bytes = "\x80\x02";
  add_pickle(parse_json(json, "a dump"), bytes);
  return bytes + '.';
}

std::string reading_of(const explain::ExplainedAttempt& attempt) {
  std::string text(name_of(attempt.pattern));
  for (const auto& [first, count] : attempt.suspects.ranges()) {
    for (Count rank = first; rank < first + count; ++rank) text += fmt::format(" {}", rank);
  }
  return text;
}

std::string explained(const Files& files, Count world_size) {
  return reading_of(explain::explain_texts(files, world_size).main_attempt());
}

std::string explained(const std::string& log, Count world_size) {
  return explained(Files{{"job.log", log}}, world_size);
}

}  // namespace lockstep::test
