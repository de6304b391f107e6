// Uses of a file that nothing puts in order.
#include "sim/referee/judge/checks.hpp"
#include "sim/referee/judge/collectives.hpp"
#include "sim/referee/judge/files.hpp"
#include "tests/support/helpers.hpp"
#include "tests/support/records.hpp"

using namespace lockstep;
using namespace lockstep::referee;
using namespace lockstep::test;

namespace {

using Action = FileUse::Action;

std::string races(const Ranks& job, Count nodes = 1) {
  Conclusions seen;
  judge_files(job.record, {2, nodes}, seen);
  return said(seen);
}

/// Of three ranks, 0 writes a file on line 30, and 1 reads it on line 31. Then some fail on a line.
std::string race_and_crash(const std::vector<Count>& failing, Count line,
                           const Policy& policy = {}) {
  Ranks job(3);
  job.use_file(0, Action::write, "/out/best.pt");
  job.use_file(1, Action::read, "/out/best.pt");
  for (const Count rank : failing)
    job.record.take(rank, Failure{.place = {"train.py", line}, .summary = "EOFError"});
  ScriptResult result;
  result.job.policy = policy;
  result.outcome = judge_ending(job.record, result);
  judge_files(job.record, {3, 1}, result);
  conclude(result);
  return said(result);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(file_races_test)

BOOST_AUTO_TEST_CASE(a_race_is_found_whichever_rank_won_it) {
  for (const Count first : {0, 1}) {
    Ranks job;
    for (const Count rank : {first, 1 - first})
      job.use_file(rank, rank == 0 ? Action::write : Action::read, "/out/best.pt");
    BOOST_TEST(races(job) == "error:file-race");
  }
}

BOOST_AUTO_TEST_CASE(only_a_collective_that_the_reader_waits_for_puts_them_in_order) {
  const auto after = [](const Operation& operation, Count nodes = 1) {
    Ranks job;
    job.use_file(0, Action::write, "/out/best.pt");
    job.all_issue(operation);
    job.use_file(1, Action::read, "/out/best.pt");
    return races(job, nodes);
  };
  BOOST_TEST(after({.kind = "barrier"}) == "");
  BOOST_TEST(after({.kind = "broadcast", .root = 0}) == "");
  BOOST_TEST(after({.kind = "broadcast", .root = 1}) == "error:file-race");
  BOOST_TEST(after({.waits = false, .blocks = false}) == "error:file-race");
  BOOST_TEST(after({.kind = "barrier"}, 2) == "warning:needs-shared-disk");
}

BOOST_FIXTURE_TEST_CASE(to_remove_a_folder_races_with_a_read_below_it, Ranks) {
  use_file(1, Action::read, "/out/step-10/model.pt");
  use_file(0, Action::remove, "/out/step-1");
  BOOST_TEST(races(*this) == "");
  use_file(0, Action::remove, "/out/step-10");
  BOOST_TEST(races(*this) == "error:file-race");
}

BOOST_FIXTURE_TEST_CASE(two_writers_are_a_warning_and_two_appenders_nothing, Ranks) {
  for (const Count rank : {0, 1}) use_file(rank, Action::append, "/out/log");
  BOOST_TEST(races(*this) == "");
  for (const Count rank : {0, 1}) use_file(rank, Action::write, "/out/last.pt");
  BOOST_TEST(races(*this) == "warning:file-race");
}

BOOST_AUTO_TEST_CASE(the_crash_of_a_rank_that_lost_the_race_is_no_second_finding) {
  BOOST_TEST(race_and_crash({1}, 31) == "error:file-race");
  BOOST_TEST(race_and_crash({2}, 31) == "error:file-race");
  BOOST_TEST(race_and_crash({1, 2}, 31) == "error:file-race");
}

BOOST_AUTO_TEST_CASE(a_crash_beside_a_race_is_still_found) {
  BOOST_TEST(race_and_crash({1}, 32) == "error:file-race error:rank-error");
  BOOST_TEST(race_and_crash({0, 1, 2}, 31) == "error:file-race error:rank-error");
  BOOST_TEST(race_and_crash({1}, 31, {.allow = {FindingId::file_race}}) ==
             "error:rank-error warning:file-race");
}

BOOST_AUTO_TEST_SUITE_END()
