// The referee's deductions from the probe's messages, with no real process.
#include "sim/referee/record/watch.hpp"

#include <malloc.h>

#include "sim/referee/judge/judge_ending.hpp"
#include "tests/support/helpers.hpp"
#include "tests/support/jobs.hpp"

using namespace lockstep;
using namespace lockstep::referee;
using namespace lockstep::test;

namespace {

/// Two ranks that share the groups 0 and 1.
struct Ranks {
  Ranks() {
    for (const Count rank : {0, 1}) {
      say(rank, "start", fmt::format("'rank':{}", rank));
      for (const Count group : {0, 1})
        say(rank, "group", fmt::format("'number':{0},'name':'{0}','members':[0,1]", group));
    }
  }

  void say(Count rank, std::string_view kind, const std::string& fields = "'line':0") {
    std::string message = fmt::format("{{'is':'{}','pid':{},{}}}", kind, 100 + rank, fields);
    std::ranges::replace(message, '\'', '"');
    watch.take(message);
  }

  Count issue(Count rank, Count group, bool waits, std::string_view shape = "1 float32") {
    say(rank, "issue",
        fmt::format("'number':{},'group':{},'kind':'all_reduce','shape':'{}','waits':{},'file':'a."
                    "py','line':{}",
                    ++issued, group, shape, waits, 10 + rank));
    return issued;
  }

  std::string ending() {
    Judgement judgement;
    const Outcome outcome = judge_ending(watch, judgement);
    return fmt::format("{} {}", name_of(outcome), summary(judgement));
  }

  Watch watch{2};
  Count issued = 0;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(watch_test)

BOOST_FIXTURE_TEST_CASE(a_wait_is_no_hang_until_the_peer_has_finished, Ranks) {
  issue(0, 0, true);
  BOOST_TEST(!watch.is_at_rest());
  say(1, "end");
  BOOST_TEST(ending() == "stuck error:collective-timeout");
}

BOOST_FIXTURE_TEST_CASE(to_issue_is_not_to_wait, Ranks) {
  const Count first = issue(0, 0, false);
  issue(1, 1, true);
  BOOST_TEST(!watch.is_at_rest());
  say(0, "wait", fmt::format("'number':{}", first));
  BOOST_TEST(ending() == "stuck error:collective-mismatch");
}

BOOST_FIXTURE_TEST_CASE(a_rank_that_gloo_aborts_on_a_mismatch_is_not_the_cause, Ranks) {
  issue(0, 0, true);
  issue(1, 0, true, "2 float32");
  say(5, "reaped", "'child':101,'status':-6");
  BOOST_TEST(ending() == "stuck error:collective-mismatch");
}

BOOST_FIXTURE_TEST_CASE(a_closed_connection_is_not_the_cause, Ranks) {
  say(0, "error", "'summary':'RuntimeError','peer_left':true");
  say(5, "reaped", "'child':101,'status':-11");
  Judgement judgement;
  judge_ending(watch, judgement);
  BOOST_TEST(judgement.findings.at(0).detail == "killed by signal 11 (Segmentation fault)");
}

BOOST_FIXTURE_TEST_CASE(a_rank_that_waits_for_a_halted_one_is_not_at_fault, Ranks) {
  issue(0, 0, true);
  say(1, "halt");
  BOOST_TEST(ending() == "completed ");
}

BOOST_FIXTURE_TEST_CASE(messages_that_the_probe_cannot_send_are_refused, Ranks) {
  BOOST_TEST(contains(input_error([&] { issue(0, 7, true); }), "unknown group"));
  BOOST_TEST(contains(input_error([&] { say(0, "group", "'members':[0,9]"); }), "does not have"));
}

BOOST_FIXTURE_TEST_CASE(memory_does_not_grow_with_the_steps_of_a_job_in_step, Ranks) {
  const auto bytes_after = [&](Count steps) {
    for (Count step = 0; step < 2 * steps; ++step) {
      issue(step % 2, 0, true);
      say(step % 2, "step", fmt::format("'counts':true,'replicated':[[0,{}]]", step / 2));
    }
    return mallinfo2().uordblks;
  };
  const std::size_t early = bytes_after(2000);
  BOOST_TEST(bytes_after(10'000) <= early + 10'000);
  BOOST_TEST(watch.groups.completed() == 12'000);
}

BOOST_AUTO_TEST_SUITE_END()
