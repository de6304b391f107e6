#include "tests/sim/ring/rings.hpp"

namespace lockstep::test {

using namespace lockstep::ring;
namespace {

RingResult checked(std::string_view json, const Policy& policy = {}) {
  return check_ring(ring_of(json), policy);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(ring_verdicts_test)

BOOST_AUTO_TEST_CASE(any_length_works_three_times_on_one_signal) {
  for (const Count elements : {1, 17, 27, 4097, 65537}) {
    for (const Count ranks : {2, 4}) {
      const RingResult result =
          checked(fmt::format(R"({{"elements":{},"world_size":{},"calls":3}})", elements, ranks));
      Count tiles = 0;
      for (const RingChunk& chunk : result.chunks) tiles += (chunk.end - chunk.start + 255) / 256;
      BOOST_TEST(summary(result) == "safe completed");
      BOOST_TEST(name_of(result.moved) == "tiles");
      BOOST_TEST(result.run.transfers == 3 * 2 * (ranks - 1) * tiles);
      BOOST_TEST(result.run.signals_set == 0);
      BOOST_TEST(result.orders == ranks + 1);
    }
  }
}

BOOST_AUTO_TEST_CASE(truncate_leaves_the_tail_unreduced) {
  const RingResult result = checked(R"({"elements":27,"world_size":4,"scheme":"truncate"})");
  BOOST_TEST(summary(result) == "unsafe completed ring-gap ring-wrong-sum");
  for (const Finding& finding : result.judgement.findings) {
    BOOST_TEST(finding[Fact::start] == 24);
    BOOST_TEST(finding[Fact::end] == 27);
    BOOST_TEST(finding[Fact::elements] == 3);
  }
  BOOST_TEST(finding_of(result, FindingId::ring_wrong_sum).ranks.size() == 4);
  BOOST_TEST(finding_of(result, FindingId::ring_wrong_sum)[Fact::contributions] == 1);
}

BOOST_AUTO_TEST_CASE(one_rank_or_no_elements_need_no_ring) {
  for (const char* json : {R"({"elements":27,"scheme":"truncate","calls":3,"signal_reset":"none"})",
                           R"({"elements":9223372036854775807,"scheme":"nccl"})",
                           R"({"elements":0,"world_size":4,"calls":3,"signal_reset":"zero"})"}) {
    const RingResult result = checked(json);
    BOOST_TEST(summary(result) == "safe completed");
    BOOST_TEST(result.buffers_untouched());
    BOOST_TEST(result.run.signals_set == 0);
  }
}

BOOST_AUTO_TEST_CASE(a_rank_with_no_elements_strands_the_rest) {
  const RingResult result = checked(R"({"elements":[17,17,0,17]})");
  BOOST_TEST(summary(result) == "unsafe stuck ring-size-mismatch");
  BOOST_TEST(finding_of(result, FindingId::ring_size_mismatch).ranks.front() == 2);
  BOOST_REQUIRE(result.run.waits.size() == 3U);
  const RingWait& wait = result.run.waits.back();
  BOOST_TEST((wait.rank == 3 && wait.peer == 2 && wait.call == 1 && wait.round == 1));
  BOOST_TEST(wait.peer_returned);
  BOOST_TEST(result.run.signals_set == 6);
  BOOST_TEST(!result.buffers_untouched());
}

BOOST_AUTO_TEST_CASE(agreeing_first_fails_cleanly) {
  const RingResult result = checked(R"({"elements":[17,17,0,17],"agree":true})");
  BOOST_TEST(summary(result) == "unsafe crashed ring-size-mismatch");
  BOOST_TEST(result.buffers_untouched());
  BOOST_TEST(result.run.signals_set == 0);
  BOOST_TEST(summary(checked(R"({"elements":[17,17],"agree":true})")) == "safe completed");
}

// Both cases of NVIDIA/nccl#1417.
BOOST_AUTO_TEST_CASE(unequal_counts_hang_nccl_or_spoil_the_tail) {
  const auto with_others = [](Count others) {
    std::vector<Count> elements(8, others);
    elements[0] = 409'600;
    return check_ring(ring_of(RingScheme::nccl, elements, 8));
  };
  const RingResult hang = with_others(32'768'000);
  BOOST_TEST(summary(hang) == "unsafe stuck ring-size-mismatch");
  BOOST_TEST((finding_of(hang, FindingId::ring_size_mismatch).cause == Cause::stalls));
  BOOST_REQUIRE(hang.run.waits.size() == 8U);
  BOOST_TEST(hang.run.waits[0].round == closing_round(8));
  BOOST_TEST(hang.run.waits[1].pass == 2);

  const RingResult spoiled = with_others(409'598);
  BOOST_TEST(summary(spoiled) == "unsafe completed ring-size-mismatch ring-wrong-sum");
  const Finding wrong = finding_of(spoiled, FindingId::ring_wrong_sum);
  BOOST_TEST((wrong.ranks.size() == 1 && wrong.ranks.front() == 0));
  BOOST_TEST(wrong[Fact::start] == 409'598);
  BOOST_TEST(wrong[Fact::elements] == 2);
}

BOOST_AUTO_TEST_CASE(faulty_resets_are_caught_from_the_second_call_whatever_the_seed) {
  for (const std::string_view scheme : kNames<RingScheme>) {
    for (Count seed = 0; seed < 12; ++seed) {
      const auto with = [&](std::string_view reset, Count calls) {
        const Count ranks = 2 + seed % 6;
        return checked(fmt::format(
            R"({{"scheme":"{}","elements":{},"world_size":{},"seed":{},"signal_reset":"{}","calls":{}}})",
            scheme, ranks * (1 + seed * seed), ranks, seed, reset, calls));
      };
      BOOST_TEST(summary(with("zero", 2)) == "unsafe stuck ring-stale-signal");
      BOOST_TEST(summary(with("none", 2)) == "unsafe completed ring-stale-signal ring-wrong-sum");
      BOOST_TEST(summary(with("zero", 1)) == "safe completed");
      BOOST_TEST(summary(with("none", 1)) == "safe completed");
      BOOST_TEST(with("none", 1).run.signals_set > 0);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_huge_buffer_moves_in_whole_chunks) {
  for (const std::string_view scheme : kNames<RingScheme>) {
    const RingResult result = checked(fmt::format(
        R"({{"scheme":"{}","elements":9223372036854775807,"world_size":7,"tile":1}})", scheme));
    BOOST_TEST(summary(result) == "safe completed");
    BOOST_TEST(name_of(result.moved) == "chunks");
    BOOST_TEST((result.passes_skipped > 0) == (scheme == "nccl"));
  }
}

BOOST_AUTO_TEST_CASE(two_calls_stand_for_very_many) {
  const RingResult result = checked(R"({"elements":17,"world_size":4,"calls":2147483648})");
  BOOST_TEST(summary(result) == "safe completed");
  BOOST_TEST(result.calls_skipped == 2'147'483'646);
  BOOST_TEST(summary(checked(R"({"elements":[9,9],"calls":2147483648,"signal_reset":"zero"})")) ==
             "unsafe stuck ring-stale-signal");
}

BOOST_AUTO_TEST_CASE(past_the_budget_only_a_proved_error_is_a_verdict) {
  BOOST_TEST(summary(checked(R"({"elements":17,"world_size":1048576})")) == "unknown unknown");
  BOOST_TEST(summary(checked(R"({"elements":17,"world_size":4})", {.budget = 5})) ==
             "unknown unknown");
  BOOST_TEST(summary(checked(R"({"elements":17,"world_size":9000})", {.budget = INT64_MAX})) ==
             "unknown unknown");
  BOOST_TEST(summary(checked(R"({"elements":17,"world_size":9000,"scheme":"truncate"})")) ==
             "unsafe unknown ring-gap ring-wrong-sum");
}

BOOST_AUTO_TEST_CASE(the_seed_fixes_the_events_under_every_compiler) {
  constexpr std::uint64_t kHash = 9846093957939966017U;
  BOOST_TEST(checked(R"({"elements":4097,"world_size":4,"seed":1})").run.hash == kHash);
  BOOST_TEST(checked(R"({"elements":4097,"world_size":4,"seed":2})").run.hash != kHash);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
