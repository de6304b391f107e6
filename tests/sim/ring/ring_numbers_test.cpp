// Holds the verdicts to a plain all-reduce that adds real numbers, element by element.
#include <algorithm>

#include "sim/base/choices.hpp"
#include "tests/sim/ring/rings.hpp"

namespace lockstep::test {

using namespace lockstep::ring;
namespace {

using Numbers = std::vector<std::uint64_t>;

// Scrambled, so that no wrong set of inputs adds up to the right sum.
std::uint64_t input(Count rank, Count element) { return scramble(1 + rank + 100 * element); }

std::vector<Numbers> all_reduce(const Ring& ring) {
  const Count ranks = ring.scenario().world_size;
  std::vector<Numbers> buffers(ranks);
  for (Count rank = 0; rank < ranks; ++rank) {
    for (Count at = 0; at < ring.elements(rank); ++at) buffers[rank].push_back(input(rank, at));
  }
  for (Count index = 0; index < 2 * (ranks - 1); ++index) {
    const std::vector<Numbers> before = buffers;
    for (Count rank = 0; rank < ranks; ++rank) {
      const RingRound round = ring.partition(rank).round(rank, index);
      const RingChunk sent = ring.partition(rank).chunk(round.send_chunk);
      const RingChunk into = ring.partition(round.to).chunk(round.send_chunk);
      for (Count k = 0; sent.start + k < sent.end && into.start + k < into.end; ++k) {
        std::uint64_t& value = buffers[round.to][into.start + k];
        value = (round.adds ? value : 0) + before[rank][sent.start + k];
      }
    }
  }
  return buffers;
}

std::vector<Count> wrong_elements(const Numbers& buffer, Count ranks) {
  std::vector<Count> wrong;
  for (Count at = 0; at < std::ssize(buffer); ++at) {
    std::uint64_t sum = 0;
    for (Count rank = 0; rank < ranks; ++rank) sum += input(rank, at);
    if (buffer[at] != sum) wrong.push_back(at);
  }
  return wrong;
}

Ring draw_ring(Choices& choices) {
  Scenario scenario;
  scenario.set(Key::world_size).world_size = choices.between(1, 7);
  std::vector<Count> elements(scenario.world_size, choices.between(1, 90));
  while (choices.one_in(3)) elements[choices.up_to(scenario.world_size - 1)] += choices.up_to(9);
  scenario.set(Key::elements).elements = PerRank{elements};
  scenario.scheme = static_cast<RingScheme>(choices.up_to(std::ssize(kNames<RingScheme>) - 1));
  scenario.element_bytes = Count{1} << choices.up_to(3);
  scenario.tile = choices.between(1, 12);
  scenario.calls = choices.between(1, 3);
  scenario.seed = choices.up_to(1000);
  return Ring(scenario);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(ring_numbers_test)

BOOST_AUTO_TEST_CASE(the_same_elements_are_wrong_on_the_same_ranks) {
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) {
      SeededChoices choices(seed);
      const Ring ring = draw_ring(choices);
      const Count ranks = ring.scenario().world_size;
      std::vector<std::vector<Count>> wrong;
      for (const Numbers& buffer : all_reduce(ring)) wrong.push_back(wrong_elements(buffer, ranks));
      const auto spoiled = [](const std::vector<Count>& elements) { return !elements.empty(); };
      const auto first = std::ranges::find_if(wrong, spoiled);

      // The small budget makes most of these move whole chunks.
      const RingResult result = check_ring(ring, {.budget = seed % 2 == 0 ? kDefaultBudget : 200});
      if (first == wrong.end()) {
        BOOST_TEST(summary(result) == "safe completed");
        continue;
      }
      const Finding finding = finding_of(result, FindingId::ring_wrong_sum);
      BOOST_TEST(finding.ranks.front() == first - wrong.begin());
      BOOST_TEST(finding.ranks.size() == std::ranges::count_if(wrong, spoiled));
      BOOST_TEST(finding[Fact::start] == first->front());
      BOOST_TEST(finding[Fact::elements] == std::ssize(*first));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
