// What `lockstep ring` tells its user.
#include "tests/support/program.hpp"

namespace lockstep::test {

BOOST_AUTO_TEST_SUITE(ring_report_test)

BOOST_AUTO_TEST_CASE(a_proof_says_what_it_assumes_and_what_it_moved) {
  const Ran ran = run("ring --elements 4611686018427387904 --world-size 4");
  BOOST_TEST(ran.status == 0);
  BOOST_TEST(contains(ran.out, "24 whole chunks"));
  BOOST_TEST(contains(ran.out, "visible before the signal"));
}

BOOST_AUTO_TEST_CASE(each_failure_says_what_happens_to_whom) {
  for (const auto& [flags, words] :
       {std::pair{"27,27,27,27 --scheme truncate", "leaves 3 elements, [24, 27),"},
        {"409600,409598x7 --scheme nccl", "Rank 0 has 2 wrong elements"},
        {"409600,32768000x7 --scheme nccl", "UNSAFE: the ring hangs"},
        {"17,0,17", "rank 1, which has returned"},
        {"17,0,17 --agree", "every buffer is untouched"},
        {"8,8 --calls 2 --signal-reset zero", "is slow to leave call 1"},
        {"8,8 --calls 2 --signal-reset none", "In round 1 of call 2"}}) {
    const Ran ran = run(std::string("ring --elements ") + flags);
    BOOST_TEST(ran.status == 1);
    BOOST_TEST(contains(ran.out, words));
  }
}

BOOST_AUTO_TEST_CASE(json_lists_waits_and_signals_and_can_be_fed_back) {
  const Ran ran = run("ring --elements 17,0 --format json");
  BOOST_TEST(ran.field("waits") ==
             R"([{"rank":0,"peer":1,"call":1,"pass":1,"round":1,"peer_returned":true}])");
  BOOST_TEST(ran.field("signals") == R"([{"rank":1,"peer":0,"round":1,"credits":1}])");
  BOOST_TEST(run("ring - --format json", ran.out).out == ran.out);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
