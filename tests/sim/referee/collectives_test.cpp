// How an attempt ends, by its collectives: on gloo, and by the rules of NCCL.
#include "sim/referee/judge/collectives.hpp"

#include <malloc.h>

#include "sim/referee/judge/crossings.hpp"
#include "sim/referee/judge/nccl.hpp"
#include "sim/referee/judge/unreached.hpp"
#include "tests/support/helpers.hpp"
#include "tests/support/records.hpp"

using namespace lockstep;
using namespace lockstep::referee;
using namespace lockstep::test;

namespace {

std::string ending(const AttemptRecord& record) {
  Conclusions seen;
  const Outcome outcome = judge_ending(record, seen);
  return fmt::format("{} {}", name_of(outcome), said(seen));
}

std::string by_nccl(const AttemptRecord& record, Count nodes = 1) {
  Conclusions seen;
  const Outcome outcome = judge_by_nccl(record, {2, nodes}, Outcome::completed, seen);
  return fmt::format("{} {}", name_of(outcome), said(seen));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(collectives_test)

BOOST_FIXTURE_TEST_CASE(a_wait_is_no_hang_until_the_peer_has_finished, Ranks) {
  issue(0);
  BOOST_TEST(ending(record) == "unknown ");
  record.take(1, Ended{});
  BOOST_TEST(ending(record) == "stuck error:collective-timeout");
}

BOOST_FIXTURE_TEST_CASE(to_issue_is_not_to_wait, Ranks) {
  const Count first = issue(0, {.waits = false, .blocks = false});
  issue(1, {.group = 1});
  BOOST_TEST(!record.is_at_rest());
  record.take(0, Waits{first});
  BOOST_TEST(ending(record) == "stuck error:collective-mismatch");
}

BOOST_FIXTURE_TEST_CASE(a_collective_that_nothing_waits_for_still_needs_its_peer, Ranks) {
  issue(0, {.waits = false, .blocks = false});
  finish();
  BOOST_TEST(ending(record) == "stuck error:collective-timeout");
}

BOOST_FIXTURE_TEST_CASE(a_rank_that_gloo_aborts_on_a_mismatch_is_not_the_cause, Ranks) {
  issue(0, {.shape = "1 float32"});
  issue(1, {.shape = "2 float32"});
  say("{'is':'reaped','pid':5,'child':101,'status':-6}");
  BOOST_TEST(ending(record) == "stuck error:collective-mismatch");
}

BOOST_FIXTURE_TEST_CASE(a_closed_connection_is_not_the_cause, Ranks) {
  record.take(0, Failure{.summary = "RuntimeError", .peer_left = true});
  say("{'is':'reaped','pid':5,'child':101,'status':-11}");
  Conclusions seen;
  judge_ending(record, seen);
  BOOST_TEST(seen.judgement.findings.at(0).detail == "killed by signal 11 (Segmentation fault)");
}

BOOST_FIXTURE_TEST_CASE(a_native_crash_of_gpu_code_on_cpu_is_unknown, Ranks) {
  record.take(0, Sign::wants_gpus);
  say("{'is':'reaped','pid':5,'child':101,'status':-11}");
  BOOST_TEST(ending(record) == "unknown ?cannot-rehearse");
}

BOOST_FIXTURE_TEST_CASE(an_error_over_a_size_that_the_rehearsal_changed_is_unknown, Ranks) {
  Ranks other;
  for (const Count rank : {0, 1}) {
    for (Ranks* job : {static_cast<Ranks*>(this), &other})
      job->record.take(rank, Resized{"model", {4096, 64}});
    record.take(rank, Failure{.summary = "RuntimeError: shapes 8x4096 and 64x2 do not fit"});
    other.record.take(rank, Failure{.summary = "KeyError: 'labels'"});
  }
  BOOST_TEST(ending(record) == "unknown ?cannot-rehearse");
  BOOST_TEST(ending(other.record) == "crashed error:rank-error");
}

BOOST_FIXTURE_TEST_CASE(messages_that_the_probe_cannot_send_are_refused, Ranks) {
  BOOST_TEST(contains(input_error([&] { issue(0, {.group = 7}); }), "unknown group"));
  BOOST_TEST(contains(input_error([&] { say("{'is':'group','pid':100,'members':[0,9]}"); }),
                      "does not have"));
}

BOOST_FIXTURE_TEST_CASE(memory_does_not_grow_with_the_collectives_of_a_job_in_step, Ranks) {
  const auto bytes_after = [&](Count collectives) {
    for (Count each = 0; each < collectives; ++each) all_issue();
    return mallinfo2().uordblks;
  };
  const std::size_t early = bytes_after(2000);
  BOOST_TEST(bytes_after(10'000) <= early + 10'000);
  BOOST_TEST(record.groups.completed() == 12'000);
}

BOOST_AUTO_TEST_CASE(reductions_cross_if_their_lines_or_keys_differ) {
  const auto crossing = [](const std::vector<std::array<Operation, 2>>& meetings) {
    Ranks job;
    for (const auto& meeting : meetings) {
      for (const Count rank : {0, 1}) job.issue(rank, meeting[rank]);
    }
    Conclusions seen;
    judge_crossings(job.record, seen);
    return said(seen);
  };
  const Operation cats{.meaning = 1, .keys = {"cat"}};
  const Operation dogs{.meaning = 1, .keys = {"dog"}};
  BOOST_TEST(crossing({{cats, cats}, {dogs, dogs}}) == "");
  BOOST_TEST(crossing({{cats, dogs}, {dogs, cats}}) == "error:crossed-collectives");
  BOOST_TEST(crossing({{cats, {.meaning = 2}}}) == "error:crossed-collectives");
  BOOST_TEST(crossing({{cats, {.meaning = 2, .is_zeros = true}}}) == "allows:zeros");
}

BOOST_AUTO_TEST_CASE(on_nccl_two_ranks_that_send_first_hang_unless_they_batch) {
  const auto exchange = [](bool on_nccl, Count batch) {
    Ranks job(2, on_nccl);
    for (const char* kind : {"send", "recv"}) {
      for (const Count rank : {0, 1})
        job.issue(rank, {.kind = kind,
                         .waits = false,
                         .blocks = false,
                         .peer = 1 - rank,
                         .batch_of_transfers = batch});
    }
    return by_nccl(job.record);
  };
  BOOST_TEST(exchange(true, 0) == "stuck error:collective-mismatch");
  BOOST_TEST(exchange(true, 1) == "completed ");
  BOOST_TEST(exchange(false, 0) == "completed ");
}

BOOST_AUTO_TEST_CASE(on_nccl_two_ranks_of_a_node_cannot_share_a_gpu) {
  Ranks job(2, true);
  for (const Count rank : {0, 1}) job.record.take(rank, UsesGpu{0, "0"});
  BOOST_TEST(by_nccl(job.record) == "crashed error:wrong-device");
  BOOST_TEST(by_nccl(job.record, 2) == "completed ");
}

BOOST_AUTO_TEST_CASE(on_nccl_groups_in_opposite_orders_are_a_warning) {
  Ranks job(2, true);
  for (const Count turn : {0, 1}) {
    for (const Count rank : {0, 1})
      job.issue(rank, {.group = (turn + rank) % 2, .waits = false, .blocks = false});
  }
  BOOST_TEST(by_nccl(job.record) == "completed warning:group-order");
}

BOOST_FIXTURE_TEST_CASE(a_collective_is_unreached_only_if_no_rank_came_to_it, Ranks) {
  const auto unreached = [&] {
    Conclusions seen;
    judge_unreached(record, seen);
    return said(seen);
  };
  record.take(0, GuardedCall{.place = {"train.py", 5}});
  BOOST_TEST(unreached() == "warning:unreached-collective");
  record.take(1, GuardedCall{.place = {"train.py", 5}, .was_reached = true});
  BOOST_TEST(unreached() == "");
}

BOOST_AUTO_TEST_SUITE_END()
