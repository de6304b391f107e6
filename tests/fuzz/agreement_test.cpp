// The checker and the plan listing against the row-by-row model, on seeded scenarios of every
// strategy.
#include "fuzz/oracles/agreement.hpp"

#include "tests/support/jobs.hpp"

using namespace lockstep;
using namespace lockstep::check;
using namespace lockstep::fuzz;
using namespace lockstep::test;

BOOST_AUTO_TEST_SUITE(agreement_test)

BOOST_AUTO_TEST_CASE(checker_plan_and_model_agree) {
  Checker checker;
  FindingIds seen;
  for (const Strategy* strategy : all_strategies()) {
    SeededChoices choices(2);
    for (int round = 0; round < 1500; ++round) {
      const Job drawn(random_scenario(*strategy, choices));
      const RowModel model = model_rows(drawn);
      const std::string problem =
          checker_disagrees(checker.check(drawn), model) + plan_disagrees(drawn, model);
      if (!problem.empty()) BOOST_FAIL(problem << ": " << flags_of(drawn.scenario()));
      for (const auto& [id, severity] : model.findings) seen.insert(id);
    }
  }
  using enum FindingId;
  BOOST_TEST((seen == FindingIds{loader_error, collective_mismatch, unequal_steps, small_batch,
                                 empty_pass, ragged_microbatches, wrong_length, unread_rows,
                                 repeated_rows, accum_leftover, worker_skew}));
}

BOOST_AUTO_TEST_CASE(overlay_counts_any_mix_of_strides) {
  SeededChoices draw(3);
  for (int round = 0; round < 3000; ++round) {
    const Count total = draw.between(1, 200);
    std::vector<Count> reads(total);
    Coverage coverage;
    coverage.reset(std::vector<Count>{0, total / 3, total / 2, total});
    for (Count runs = draw.up_to(8); runs > 0; --runs) {
      const Count stride = draw.between(1, 9);
      Run run =
          Run::strided(draw.up_to(total - 1), draw.between(1, 60), draw.between(1, stride), stride);
      while (run.row(run.count - 1) >= total) --run.count;
      const Count times = draw.between(1, 2);
      coverage.add(run, times);
      for (Count index = 0; index < run.count; ++index) reads[run.row(index)] += times;
    }
    Budget budget;
    const RowCounts counts = coverage.count(total, budget);
    BOOST_REQUIRE(counts.unread == std::ranges::count(reads, 0));
    BOOST_REQUIRE(counts.max_reads == std::ranges::max(reads));
    BOOST_REQUIRE(std::min(counts.first_unread, total) ==
                  std::ranges::find(reads, 0) - reads.begin());
  }
}

BOOST_AUTO_TEST_SUITE_END()
