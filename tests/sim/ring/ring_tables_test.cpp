// Holds the cuts and the schedules to those of the real libraries.
#include "tests/sim/ring/rings.hpp"
#include "tests/support/tables.hpp"

namespace lockstep::test {

using namespace lockstep::ring;

BOOST_AUTO_TEST_SUITE(ring_tables_test)

BOOST_DATA_TEST_CASE(every_row_has_its_chunks_and_verdict, recorded("rings/"), row) {
  const Ring ring(row.scenario());
  const Value seen = row.value();
  std::vector<RingChunk> chunks;
  for (const Value& chunk : *seen.find("chunks")->as_array()) {
    const Array& ends = *chunk.as_array();
    chunks.push_back({*ends[0].as_whole(), *ends[1].as_whole()});
  }
  const RingResult result = check_ring(ring, {.budget = 100'000});
  BOOST_TEST((result.chunks == chunks));
  BOOST_TEST(summary(result) == (chunks.back().end == ring.elements(0)
                                     ? "safe completed"
                                     : "unsafe completed ring-gap ring-wrong-sum"));
}

BOOST_AUTO_TEST_CASE(schedules_are_those_of_the_real_libraries) {
  // Chunks relative to the rank in the first round of each phase. Each round moves them by -way.
  struct Schedule {
    std::vector<RingScheme> schemes;
    Count way, scatter_sends, scatter_receives, gather_sends, gather_receives;
  };
  using enum RingScheme;
  for (const Schedule& schedule :
       {Schedule{{balanced, aligned, nccl, ceil, truncate}, 1, -1, -2, 0, -1},
        Schedule{{openmpi, baidu}, 1, 0, -1, 1, 0}, Schedule{{gloo}, -1, 1, 2, 0, 1}}) {
    for (const RingScheme scheme : schedule.schemes) {
      for (Count ranks = 1; ranks <= 9; ++ranks) {
        const RingPartition partition(scheme, 100, ranks);
        BOOST_TEST(partition.rounds() == 2 * (ranks - 1));
        for (Count rank = 0; rank < ranks; ++rank) {
          const auto at = [&](Count offset) { return (rank + offset + 4 * ranks) % ranks; };
          for (Count s = 0; s < ranks - 1; ++s) {
            const RingRound scatter = partition.round(rank, s);
            const RingRound gather = partition.round(rank, ranks - 1 + s);
            BOOST_TEST((scatter.adds && !gather.adds));
            BOOST_TEST((scatter.to == at(schedule.way) && gather.to == scatter.to));
            BOOST_TEST((scatter.from == at(-schedule.way) && gather.from == scatter.from));
            BOOST_TEST(scatter.send_chunk == at(schedule.scatter_sends - schedule.way * s));
            BOOST_TEST(scatter.receive_chunk == at(schedule.scatter_receives - schedule.way * s));
            BOOST_TEST(gather.send_chunk == at(schedule.gather_sends - schedule.way * s));
            BOOST_TEST(gather.receive_chunk == at(schedule.gather_receives - schedule.way * s));
          }
        }
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
