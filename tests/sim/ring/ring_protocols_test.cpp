// Changes one part of the protocol at a time. Faults must be caught, and sound changes pass.
#include "fuzz/mutants/mutant.hpp"
#include "sim/base/choices.hpp"
#include "sim/ring/protocol.hpp"
#include "tests/sim/ring/rings.hpp"

namespace lockstep::test {

using namespace lockstep::ring;
using namespace lockstep::fuzz;
namespace {

/// Five ranks, seated 0, 2, 4, 1, 3.
struct Reseated : RingProtocol {
  using RingProtocol::RingProtocol;
  RingRound round(Count rank, Count index) const override {
    RingRound seated = RingProtocol::round(rank * 3 % 5, index);
    seated.to = seated.to * 2 % 5;
    seated.from = seated.from * 2 % 5;
    return seated;
  }
};

std::string verdict_on(std::string_view mutant, std::string_view json) {
  const Ring ring = ring_of(json);
  return summary(check_ring(*mutant_named(mutant).protocol(ring)));
}

constexpr std::string_view kTwoCalls = R"({"elements":27,"world_size":5,"tile":4,"calls":2})";

}  // namespace

BOOST_AUTO_TEST_SUITE(ring_protocols_test)

BOOST_AUTO_TEST_CASE(wrong_cuts_are_caught) {
  const std::string overlap = "unsafe completed ring-overlap ring-wrong-sum";
  BOOST_TEST(verdict_on("chunks-overlap", kTwoCalls) == overlap);
  BOOST_TEST(verdict_on("full-last-tile", kTwoCalls) == overlap);
  BOOST_TEST(contains(verdict_on("full-last-tile", R"({"elements":1000000000001,"world_size":4})"),
                      "unsafe completed ring-overlap"));
}

BOOST_AUTO_TEST_CASE(wrong_schedules_are_caught) {
  BOOST_TEST(verdict_on("adds-while-gathering", kTwoCalls) == "unsafe completed ring-wrong-sum");
  BOOST_TEST(verdict_on("signals-the-wrong-way", kTwoCalls) == "unsafe stuck collective-timeout");
}

BOOST_AUTO_TEST_CASE(the_closing_barrier_matters_from_the_second_call) {
  BOOST_TEST(verdict_on("no-closing-barrier", kTwoCalls) == "unsafe completed ring-wrong-sum");
  BOOST_TEST(verdict_on("no-closing-barrier", R"({"elements":1,"world_size":4,"calls":2})") ==
             "unsafe completed ring-wrong-sum");
  BOOST_TEST(verdict_on("no-closing-barrier", R"({"elements":27,"world_size":4})") ==
             "safe completed");
}

BOOST_AUTO_TEST_CASE(empty_chunks_must_signal) {
  BOOST_TEST(verdict_on("silent-empty-chunks", R"({"elements":1,"world_size":4})") ==
             "unsafe stuck collective-timeout");
  BOOST_TEST(verdict_on("silent-empty-chunks", kTwoCalls) == "safe completed");
}

BOOST_AUTO_TEST_CASE(ranks_may_sit_in_any_order) {
  const Ring ring = ring_of(kTwoCalls);
  BOOST_TEST(summary(check_ring(Reseated(ring))) == "safe completed");
}

BOOST_AUTO_TEST_CASE(chosen_orders_find_a_race_only_sometimes_and_never_invent_one) {
  const Ring sound = ring_of(kTwoCalls);
  const Ring racy = ring_of(R"({"elements":[4,4],"calls":2,"signal_reset":"zero"})");
  Count races = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    SeededChoices order(seed);
    BOOST_TEST(summary(check_ring(RingProtocol(sound), {}, &order)) == "safe completed");
    races += check_ring(RingProtocol(racy), {}, &order).outcome == Outcome::stuck ? 1 : 0;
  }
  BOOST_TEST(races > 0);
  BOOST_TEST(races < 200);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
