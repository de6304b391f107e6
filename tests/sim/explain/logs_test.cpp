// What `explain` makes of logs, by rule.
#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "sim/explain/logs/log_formats.hpp"
#include "sim/explain/logs/marker_search.hpp"
#include "tests/support/dead_jobs.hpp"
#include "tests/support/program.hpp"

using namespace lockstep;
using namespace lockstep::test;

namespace {

using enum LastState::Does;

std::string hang(Count world_size, const std::vector<LastState>& odd,
                 Release release = Release::v2_9) {
  return log_of(all_wait_but(world_size, odd), release);
}

std::string prefixed(const std::string& prefix, const std::string& log) {
  return prefix + replaced(trimmed(log), "\n", "\n" + prefix) + "\n";
}

std::string attempts_in(const Files& files) {
  std::string all;
  for (const auto& attempt : explain::explain_texts(files).attempts)
    all += reading_of(attempt) + "; ";
  return all;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(logs_test)

BOOST_AUTO_TEST_CASE(a_rank_that_never_came_is_named_in_every_release) {
  for (const Release release :
       {Release::v2_1, Release::v2_4, Release::v2_5, Release::v2_9, Release::gloo})
    BOOST_TEST(explained(hang(8, {{5, idles}}, release)) == "never-came 5");
  BOOST_TEST(explained(hang(8, {{0, idles}, {7, idles}})) == "never-came 0 7");
}

BOOST_AUTO_TEST_CASE(launchers_prefixes_colours_and_progress_bars_change_nothing) {
  for (const std::string prefix :
       {" 3: ", "[default0]:", "[rank0]:", "\x1B[36m(Worker pid=7, ip=10.0.0.2)\x1B[0m ",
        "node-2: ", "[1,3]<stderr>:", "[pod/job-0/main] 2031-07-04T03:12:09.5Z ",
        " 41%|####  | 41/100\r", "\x1B]0;title\a"}) {
    BOOST_TEST_INFO(prefix);
    BOOST_TEST(explained(prefixed(prefix, hang(4, {{3, idles}}))) == "never-came 3");
    BOOST_TEST(explained(prefixed(prefix, hang(4, {{3, raises}}, Release::gloo))) ==
               "rank-failed 3");
  }
}

BOOST_AUTO_TEST_CASE(a_line_that_another_rank_cuts_gives_no_false_number) {
  const std::string cut = lines_of({.rank = 1, .number = 9120}).front();
  std::vector<LastState> states = all_wait_but(4, {{1, vanishes}});
  for (LastState& state : states) state.number = 9120;
  BOOST_TEST(explained(cut.substr(0, cut.find("9120") + 2) + log_of(states)) == "unclear-waits");
}

BOOST_AUTO_TEST_CASE(a_message_that_a_terminal_has_wrapped_is_still_trouble) {
  BOOST_TEST(explained(replaced(replaced(lines_of({0}).front(), "Watchdog ", "Watchdog\n"), ", ",
                                ",\n")) == "no-waits");
}

BOOST_AUTO_TEST_CASE(silence_counts_only_between_ranks_that_speak_or_on_their_node) {
  const std::string last_is_silent = hang(4, {{3, vanishes}});
  BOOST_TEST(explained(last_is_silent) == "same-collective");
  BOOST_TEST(explained(last_is_silent, 4) == "several-absent");
  BOOST_TEST(explained(last_is_silent + torchrun_ending(0, 4, 1, -6)) == "never-came 3");
  BOOST_TEST(explained(hang(8, {{2, vanishes}, {5, vanishes}})) == "several-absent");
  BOOST_TEST(explained(Files{{"a", log_of({{0}, {1}})}, {"b", log_of({{3}})}}) == "several-absent");
  BOOST_TEST(explained(hang(5, {{1, vanishes}})) == "several-absent");
  BOOST_TEST(explained(hang(5, {{1, vanishes}}), 5) == "never-came 1");
  BOOST_TEST(explained(log_of({{0}, {1}}) + lines_of({3}).front()) == "several-absent");
  // Ray has left lines out, and an abort shows that a rank's own lines are missing.
  BOOST_TEST(explained(hang(4, {{2, vanishes}}) + "loss [repeated 3x across cluster]\n") ==
             "several-absent");
  BOOST_TEST(explained(hang(4, {{2, vanishes}}) + torchrun_ending(0, 4, 2, -6)) ==
             "several-absent");
}

BOOST_AUTO_TEST_CASE(a_line_that_ray_has_marked_is_still_read) {
  BOOST_TEST(explained(replaced(hang(2, {{1, idles}}), "\n", " [repeated 2x across cluster]\n")) ==
             "never-came 1");
}

BOOST_AUTO_TEST_CASE(an_idle_rank_is_named_though_other_nodes_are_missing) {
  const auto attempt =
      explain::explain_texts({{"node0", hang(8, {{5, idles}})}}, 64).main_attempt();
  BOOST_TEST(reading_of(attempt) == "never-came 5");
  BOOST_TEST((attempt.unobserved.front() == 8 && attempt.unobserved.size() == 56));
  BOOST_TEST(explained(hang(4, {{1, idles}, {2, idles}, {3, idles}})) == "several-absent");
}

BOOST_AUTO_TEST_CASE(of_calls_that_differ_only_a_minority_is_named) {
  BOOST_TEST(explained(hang(4, {{.rank = 2, .elements = 1}})) == "calls-differ 2");
  BOOST_TEST(explained(hang(4, {{.rank = 2, .op = "BROADCAST"}}, Release::v2_1)) ==
             "calls-differ 2");
  BOOST_TEST(explained(hang(2, {{.rank = 1, .elements = 1}})) == "calls-differ");
  BOOST_TEST(explained(hang(3, {{.rank = 1, .elements = 1}}), 64) == "calls-differ");
  std::vector<LastState> uneven = all_wait_but(4, {{.rank = 2, .elements = 1}});
  for (LastState& state : uneven) state.op = "ALLTOALL_BASE";
  BOOST_TEST(explained(log_of(uneven)) == "same-collective");
}

BOOST_AUTO_TEST_CASE(a_rank_is_behind_only_if_most_of_its_group_got_through) {
  BOOST_TEST(explained(hang(4, {{.rank = 2, .number = 8}})) == "left-behind 2");
  BOOST_TEST(explained(hang(4, {{.rank = 2, .number = 10}})) == "unclear-waits");
}

BOOST_AUTO_TEST_CASE(a_rank_within_a_group_is_not_taken_for_a_global_one) {
  // Ranks 0, 1 and 2 wait for 3, which is rank 1 of a pair with the idle rank 4.
  const LastState in_pair{.rank = 3, .number = 50, .group = "7", .group_rank = 0};
  BOOST_TEST(explained(hang(6, {in_pair, {4, idles}})) == "never-came 4");
  BOOST_TEST(explained(hang(6, {in_pair, {4, idles}, {5, idles}})) == "several-absent");
  // With no prefix, two ranks 0 show that there are two groups.
  const std::string two_groups =
      log_of({{0}, {2}, {.rank = 4, .number = 50, .group_rank = 0}}, Release::v2_1);
  BOOST_TEST(explained(two_groups) == "no-waits");
}

BOOST_AUTO_TEST_CASE(a_circle_of_waits_has_a_suspect_only_among_equal_groups) {
  const auto in_group = [](Count rank, Count group_rank) {
    return LastState{.rank = rank, .number = 50, .group = "1", .group_rank = group_rank};
  };
  BOOST_TEST(explained(log_of({in_group(0, 0), in_group(1, 1), {2}, in_group(3, 3)})) ==
             "deadlock 2");
  BOOST_TEST(explained(hang(4, {in_group(3, 1)})) == "unclear-waits");
}

BOOST_AUTO_TEST_CASE(an_error_of_its_own_comes_before_the_timeouts_that_follow) {
  BOOST_TEST(explained(log_of({{2, raises}, {0}, {1}})) == "rank-failed 2");
  BOOST_TEST(explained(hang(4, {{3, raises}})) == "rank-failed 3");
  // An error after the timeouts may be their result.
  BOOST_TEST(explained(hang(4, {{1, idles}, {3, raises}})) == "never-came 1");
  BOOST_TEST(explained(hang(4, {{1, idles}}) + log_of({{0, raises}})) == "never-came 1");
  BOOST_TEST(explained(log_of({{0, raises}}) + hang(4, {{1, idles}})) == "never-came 1");
  BOOST_TEST(explained(log_of({{0, raises}, {1, raises}})) == "rank-failed");
}

BOOST_AUTO_TEST_CASE(a_traceback_without_a_rank_needs_its_launchers_word) {
  const std::string traceback = log_of({{2, raises}}, Release::v2_1);
  BOOST_TEST(explained(traceback) == "no-waits");
  BOOST_TEST(explained(traceback + torchrun_ending(8, 4, 10, 1)) == "rank-failed 10");
  BOOST_TEST(explained(traceback + hang(4, {{1, idles}})) == "never-came 1");
  const std::string victim =
      replaced(traceback, "ValueError:", "RuntimeError: [gloo] Connection closed by peer");
  BOOST_TEST(explained(traceback + victim + torchrun_ending(0, 4, 1, 1)) == "no-waits");
}

BOOST_AUTO_TEST_CASE(a_killed_rank_is_named_unless_its_launcher_killed_it) {
  BOOST_TEST(explained(torchrun_ending(8, 8, 11, -9)) == "rank-failed 11");
  BOOST_TEST(explained("Sending process 1011 closing signal SIGTERM\n" +
                       torchrun_ending(8, 8, 11, -9)) == "no-waits");
  BOOST_TEST(explained("failed (exitcode: -9) local_rank: 3 (pid: 5) of binary: python\n") ==
             "rank-failed");
  BOOST_TEST(explained("[ERROR] ['train.py', '--local_rank=7'] exits with return code = -9\n") ==
             "no-waits");

  const std::string killed = "srun: error: n1: task 2: Out Of Memory\n";
  BOOST_TEST(explained(killed + prefixed("0: ", log_of({{0}})) + prefixed("1: ", log_of({{1}}))) ==
             "rank-failed 2");
  // Here a task is a node.
  BOOST_TEST(
      explained(killed + prefixed("0: ", log_of({{0}, {1}})) + prefixed("1: ", log_of({{2}, {3}})),
                6) == "several-absent");
}

BOOST_AUTO_TEST_CASE(debug_messages_of_torch_distributed_name_ranks) {
  std::string detail;
  for (Count rank = 0; rank < 3; ++rank) {
    detail += fmt::format(
        "[rank{0}]: RuntimeError: Detected mismatch between collectives on ranks. Rank {0} is "
        "running collective: "
        "CollectiveFingerPrint(SequenceNumber=4, OpType=ALLGATHER, TensorShape=[{1}, 2]), but Rank "
        "9 is\n",
        rank, rank == 1 ? 3 : 5);
  }
  BOOST_TEST(explained(detail) == "calls-differ 1");
  BOOST_TEST(
      explained(
          "[rank0]: RuntimeError: [Rank 0]: Rank 1 failed to pass monitoredBarrier in 9 ms\n") ==
      "never-came 1");
}

BOOST_AUTO_TEST_CASE(a_victim_whose_exception_is_cut_anywhere_is_not_blamed) {
  const std::string own = log_of({{1, raises}});
  const std::string start = own.substr(0, own.find("ValueError"));
  for (const std::string error :
       {"RuntimeError: [/pytorch/third_party/gloo/gloo/pair.cc:5] Connection closed by peer",
        "RuntimeError: NCCL communicator was aborted on rank 1", "RuntimeError: Broken pipe",
        "RuntimeError: Connection reset by peer", "torch.distributed.DistStoreError: timed out"}) {
    for (std::size_t kept = 1; kept <= error.size(); ++kept) {
      const std::string log = start + error.substr(0, kept) + "\n" + log_of({{0}, {2}, {3}});
      BOOST_TEST(!explained(log).ends_with(" 1"), error.substr(0, kept));
    }
  }
  for (const std::string error :
       {"RuntimeError: shapes differ", "RuntimeError: [enforce fail at a.cpp:1] no memory",
        "KeyError", "ConnectionResetError: [Errno 104] Connection reset by peer",
        "AssertionError: 3 rows, while rank 0 has 4", "ValueError: no handler for SIGTERM"})
    BOOST_TEST(explained(start + error + "\n" + log_of({{0}, {2}, {3}})) == "rank-failed 1", error);
}

BOOST_AUTO_TEST_CASE(a_rank_whose_report_is_partly_lost_is_not_taken_for_silent) {
  const std::string others = hang(4, {{2, vanishes}}, Release::gloo);
  BOOST_TEST(explained(others) == "never-came 2");
  BOOST_TEST(explained(others + torchrun_ending(0, 4, 2, 1)) == "several-absent");
  BOOST_TEST(explained(others + "what(): [pair.cc:5] Connection closed by peer\n") ==
             "several-absent");
  BOOST_TEST(explained(replaced(others, "[rank3]: Runtime",
                                "[rank2]:   File \"a.py\"\n[rank3]: Runtime")) == "several-absent");
  const std::string line = lines_of({2}).front();
  BOOST_TEST(explained(hang(4, {{2, vanishes}}) + line.substr(0, line.find("caught")) + "\n") ==
             "several-absent");

  std::string tasks;
  for (const Count rank : {0, 1, 3}) tasks += prefixed(fmt::format("{}: ", rank), log_of({{rank}}));
  BOOST_TEST(explained(tasks + "srun: error: n1: task 2: Terminated\n") == "never-came 2");
  BOOST_TEST(explained(tasks + "srun: error: n1: task 2: Aborted\n") == "several-absent");
}

BOOST_AUTO_TEST_CASE(two_ranks_messages_on_one_line_are_both_read) {
  const auto first_line = [](Count rank) { return lines_of({rank}, Release::v2_1).front(); };
  const std::string log =
      first_line(0) + first_line(1) + "\n" + first_line(2) + "\n" + first_line(3);
  BOOST_TEST(explained(log) == "same-collective");
}

BOOST_AUTO_TEST_CASE(an_error_within_a_collective_is_a_wait_only_if_it_says_so) {
  const auto with_error = [](const std::string& message) {
    const std::string own = log_of({{1}}, Release::gloo);
    return explained(own.substr(0, own.find("RuntimeError")) + message + "\n" +
                     log_of({{0}, {3}}, Release::gloo) + torchrun_ending(0, 4, 1, 1));
  };
  BOOST_TEST(with_error("RuntimeError: Tensors must be contiguous") == "rank-failed 1");
  BOOST_TEST(with_error("RuntimeError: a new complaint") == "several-absent");
  BOOST_TEST(with_error("RuntimeError: Timed out waiting 9ms") == "never-came 2");
}

BOOST_AUTO_TEST_CASE(a_checkpoints_error_that_a_rank_only_passes_on_is_not_its_own) {
  const std::string own = log_of({{1, raises}});
  const std::string passed_on =
      replaced(own, "ValueError: one row is too few",
               "torch.distributed.checkpoint.api.CheckpointException: ranks:dict_keys([3])") +
      replaced(own, "call last):", "call last): (RANK 3)");
  BOOST_TEST(explained(passed_on, 4) == "no-waits");
}

BOOST_AUTO_TEST_CASE(a_kill_that_follows_a_cancellation_is_no_cause) {
  const std::string cancelled =
      "slurmstepd: error: *** STEP 7.0 ON n1 CANCELLED AT 2031-07-04 ***\n";
  BOOST_TEST(explained(cancelled + torchrun_ending(0, 4, 2, -9)) == "no-waits");
  BOOST_TEST(explained(torchrun_ending(0, 4, 2, -9) + cancelled) == "rank-failed 2");
}

BOOST_AUTO_TEST_CASE(a_monitored_barrier_names_a_rank_only_in_the_default_group) {
  const auto called_as = [](const std::string& call) {
    const std::string own = log_of({{.rank = 0, .op = "MONITORED_BARRIER"}}, Release::gloo);
    return explained(replaced(own.substr(0, own.find("RuntimeError")), "step(batch)", call) +
                     "RuntimeError: [Rank 0]: Rank 1 failed to pass monitoredBarrier in 9 ms\n");
  };
  BOOST_TEST(called_as("dist.monitored_barrier(timeout=timedelta(seconds=9))") == "never-came 1");
  BOOST_TEST(called_as("dist.monitored_barrier(pair)") == "unclear-waits");
  BOOST_TEST(called_as("dist.monitored_barrier(timeout=limit, group=pair)") == "unclear-waits");
}

BOOST_AUTO_TEST_CASE(the_users_folders_may_be_named_like_those_of_torch) {
  const std::string log = replaced(log_of({{1, raises}}), "/job/", "/home/torch/");
  BOOST_TEST(explain::explain_texts({{"log", log}}).main_attempt().place.file ==
             "/home/torch/train.py");
  BOOST_TEST(attempts_in({{"attempt_1/x/attempt_1/1/stderr.log", log_of({{1, raises}})},
                          {"attempt_1/x/attempt_0/0/stderr.log", log_of({{0, raises}, {1}})}}) ==
             "rank-failed 0; rank-failed 1; ");
}

BOOST_AUTO_TEST_CASE(restarts_are_explained_one_by_one) {
  const std::string first = hang(4, {{2, vanishes}}) + torchrun_ending(0, 4, 0, -6);
  const std::string second = log_of({{2}, {0}, {3}}) + torchrun_ending(0, 4, 3, -6);
  const std::string third = log_of({{1, raises}}) + torchrun_ending(0, 4, 1, 1);
  BOOST_TEST(attempts_in({{"log", third + first + second}}) ==
             "rank-failed 1; never-came 2; never-came 1; ");
  // One node's launcher ends while another node still writes.
  const std::string nodes = log_of({{0}, {1}}) + torchrun_ending(0, 2, 0, -6) + log_of({{3}}) +
                            torchrun_ending(2, 2, 3, -6);
  BOOST_TEST(attempts_in({{"log", nodes + nodes}}) == "never-came 2; never-came 2; ");
  const std::string banner = "Setting OMP_NUM_THREADS environment variable\n";
  BOOST_TEST(attempts_in({{"log", replaced(nodes, log_of({{3}}), banner + log_of({{3}}))}}) ==
             "never-came 2; ");
  BOOST_TEST(attempts_in({{"x/attempt_10/1/stderr.log", log_of({{1, raises}})},
                          {"x/attempt_9/0/stderr.log", log_of({{0, raises}, {1}})}}) ==
             "rank-failed 0; rank-failed 1; ");
}

BOOST_AUTO_TEST_CASE(the_watchdogs_stack_gives_the_users_line) {
  const std::string log =
      log_of({{0}, {1, idles}}) +
      "[rank0]:[E704 ProcessGroupNCCL.cpp:1] Stack trace of the failed collective: \n"
      "#0 all_reduce from /env/site-packages/torch/distributed/distributed_c10d.py:7\n"
      "#1 report from /job/metrics.py:12\n#2 <module> from /job/train.py:40\n";
  const explain::RankRow waiting = explain::explain_texts({{"log", log}}).main_attempt().rows.at(1);
  BOOST_TEST((waiting.place == explain::Place{"/job/metrics.py", 12} && waiting.from.line == 1));
}

BOOST_AUTO_TEST_CASE(a_message_is_found_after_a_huge_line_and_its_line_is_counted) {
  const std::string log =
      std::string(1000, '\n') + "a\rb\r\n" + std::string(300'000, 'x') + hang(2, {{1, idles}});
  BOOST_TEST(explain::explain_texts({{"log", log}}).main_attempt().rows.at(1).from.line == 1002);
}

BOOST_AUTO_TEST_CASE(a_job_of_many_ranks_is_judged) {
  BOOST_TEST(explained(hang(20'000, {{12'345, idles}}, Release::v2_1)) == "never-came 12345");
}

BOOST_AUTO_TEST_CASE(every_marker_is_found_wherever_it_stands) {
  std::vector<std::string_view> markers;
  for (const explain::LogFormat& format : explain::log_formats()) markers.push_back(format.marker);
  const explain::MarkerSearch search(markers);
  for (const std::string_view marker : markers) {
    for (std::size_t before = 0; before < 9; ++before) {
      const std::string text = std::string(before, '~') + std::string(marker);
      BOOST_TEST(search.find(text, 0) == before);
      BOOST_TEST(search.find(text.substr(0, text.size() - 1), 0) == text.npos);
    }
  }
}

BOOST_AUTO_TEST_CASE(each_recorded_hang_gives_its_culprit_or_no_one) {
  for (const Value& row : table("tests/data/hangs/cases.jsonl")) {
    const std::string name = *row.find("log")->as_text();
    const std::string reading = explained(bytes_of(project_path("tests/data/hangs/" + name)));
    BOOST_TEST(reading == *row.find("reading")->as_text(), name << ": " << reading);
    const std::size_t space = reading.find(' ');
    BOOST_TEST((space == reading.npos || reading.substr(space + 1) == field(row, "culprit")), name);
  }
}

BOOST_AUTO_TEST_SUITE_END()
