// The checker and the plan listing against the row-by-row model, on seeded scenarios of every
// strategy.
#include <iterator>

#include "sim/check/plan.hpp"
#include "sim/check/row_model.hpp"
#include "tests/support/jobs.hpp"

using namespace lockstep;
using namespace lockstep::test;

namespace {

std::string checker_disagrees(const CheckResult& result, const RowModel& model) {
  std::map<FindingId, Severity> found;
  for (const Finding& finding : result.judgement.findings) found[finding.id] = finding.severity;
  found.erase(FindingId::ignored_setting);
  found.erase(FindingId::resume_skips_rows);
  if (found != model.findings) return "findings: " + summary(result.judgement);
  if (result.counted == model.raises) return "whether the loader raises";
  if (result.judgement.verdict() == Verdict::safe && model.outcome != Outcome::completed)
    return "safe, but it does not complete";
  if (model.raises) return "";

  const RowCounts& rows = result.pass.rows;
  if (rows.unread != model.unread || rows.repeated != model.repeated ||
      rows.max_reads != model.max_reads)
    return "rows";
  auto rank = model.ranks.begin();
  bool same = true;
  result.pass.for_each_rank([&](const RankGroup& group) {
    BatchSizes sizes;
    for (const auto& batch : rank->batches) append_batches(sizes, std::ssize(batch.rows), 1);
    same &= std::ranges::equal(sizes, result.pass.batches(group)) &&
            group.declared_steps == rank->declared_steps;
    ++rank;
  });
  return same ? "" : "batches";
}

std::string plan_disagrees(const Job& job, const RowModel& model) {
  const PlanResult listing = plan(job);
  if (std::ssize(listing.readers) !=
      (model.raises ? 0 : job.shape().world_size * job.shape().num_workers))
    return "readers";
  for (std::size_t index = 0; index < listing.readers.size(); ++index) {
    std::vector<Count> listed;
    for (const auto& [source, start, end, block, stride] : listing.intervals_of(index)) {
      if (end > job.starts()[source + 1] - job.starts()[source])
        return "an interval passes its source's end";
      for (Count row = start; row < end; ++row) {
        if (stride == 0 || (row - start) % stride < block)
          listed.push_back(job.starts()[source] + row);
      }
    }
    std::vector<Count> read;
    for (const auto& batch : model.ranks[listing.readers[index].rank].batches) {
      if (batch.worker == listing.readers[index].worker)
        read.insert(read.end(), batch.rows.begin(), batch.rows.end());
    }
    if (&job.strategy() ==
        &strategies::kMosaicStreaming) {  // Its lanes are listed one after another.
      std::ranges::sort(listed);
      std::ranges::sort(read);
    }
    if (listed != read) return "intervals";
  }
  return "";
}

}  // namespace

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
  BOOST_TEST(
      (seen == FindingIds{loader_error, unequal_steps, small_batch, empty_pass, ragged_microbatches,
                          wrong_length, unread_rows, repeated_rows, accum_leftover, worker_skew}));
}

BOOST_AUTO_TEST_CASE(overlay_counts_any_mix_of_strides) {
  SeededChoices draw(3);
  for (int round = 0; round < 3000; ++round) {
    const Count total = draw.between(1, 200);
    std::vector<Count> reads(total);
    Coverage coverage;
    for (Count runs = draw.up_to(8); runs > 0; --runs) {
      const Count stride = draw.between(1, 9);
      Run run = Run::strided(draw.up_to(total - 1), draw.between(1, 60), draw.between(1, stride),
                             stride, draw.up_to(2));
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
