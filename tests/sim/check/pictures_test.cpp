#include <iterator>

#include "fuzz/oracles/row_model.hpp"
#include "sim/check/row_map.hpp"
#include "sim/simulate/timeline.hpp"
#include "tests/support/jobs.hpp"

using namespace lockstep;
using namespace lockstep::check;
using namespace lockstep::simulate;
using namespace lockstep::fuzz;
using namespace lockstep::test;

namespace {

/// Whether `bins` hold just the rows that the model's ranks, or some workers of one, read.
bool bins_agree(const RowMap& map, const RowMap::Bins& bins, const RowModel& model,
                RankSet::Range ranks, std::optional<RankSet::Range> workers) {
  std::vector<Count> reads(map.edges.back());
  for (const RowModel::Rank& rank : std::span(model.ranks).subspan(ranks.first, ranks.count)) {
    for (const auto& [worker, rows] : rank.batches) {
      if (workers && (worker < workers->first || worker >= workers->first + workers->count))
        continue;
      for (const Count row : rows) ++reads[row];
    }
  }
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    RowMap::Bin wanted;
    for (Count row = map.edges[bin]; row < map.edges[bin + 1]; ++row) {
      if (reads[row] == 0) continue;
      wanted = {wanted.read + 1, wanted.repeated + (reads[row] > 1 ? 1 : 0),
                std::min(wanted.first, row), row + 1};
    }
    const auto fields = [](const RowMap::Bin& of) {
      return std::tuple(of.read, of.repeated, of.first, of.end);
    };
    if (fields(wanted) != fields(bins[bin])) return false;
  }
  return true;
}

Timeline timeline_of(const std::string& keys) {
  const Job simulated = job(keys);
  return replay_timeline(simulated, simulate_job(simulated)).value();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(pictures_test)

BOOST_AUTO_TEST_CASE(the_row_map_agrees_with_the_row_by_row_model) {
  SeededChoices choices(7);
  Count compared = 0;
  for (const Strategy* strategy : all_strategies()) {
    for (int round = 0; round < 100; ++round) {
      const Job drawn(random_scenario(*strategy, choices));
      const std::optional<RowMap> map = map_rows(drawn, check_job(drawn));
      if (!map || drawn.checkpoint() != nullptr || drawn.scenario().endless) continue;
      const RowModel model = model_rows(drawn);
      bool same = bins_agree(*map, map->whole_job, model, {0, std::ssize(model.ranks)}, {});
      for (const RowMap::Lane& lane : map->lanes)
        same &= bins_agree(*map, lane.bins, model, lane.ranks, lane.workers);
      BOOST_TEST_REQUIRE(same, flags_of(drawn.scenario()));
      ++compared;
    }
  }
  BOOST_TEST(compared > 500);
}

BOOST_AUTO_TEST_CASE(one_unread_row_in_a_quintillion_shows) {
  const Job huge =
      job("'strategy':'torch-sampler','rows':[1024000000000000001],'world_size':1024,"
          "'batch_size':1000,'drop_last':true");
  const CheckResult checked = check_job(huge);
  const RowMap map = map_rows(huge, checked).value();
  Count read = 0;
  for (const RowMap::Bin& bin : map.whole_job) read += bin.read;
  BOOST_TEST(checked.pass.rows.unread == 1);
  BOOST_TEST(read == huge.total_rows() - 1);
  BOOST_TEST(std::ssize(map.lanes) == RowMap::kMostLanes);
  BOOST_TEST(map.lanes.back().ranks.first + map.lanes.back().ranks.count == 1024);
}

BOOST_AUTO_TEST_CASE(a_selection_narrows_the_lanes_alone) {
  const Job planned =
      job("'strategy':'reference','rows':[96],'world_size':3,'num_workers':2,'batch_size':4");
  const RowMap map = map_rows(planned, check_job(planned), {.rank = 2, .worker = 1}).value();
  BOOST_TEST_REQUIRE(map.lanes.size() == 1U);
  BOOST_TEST(map.lanes[0].ranks.first == 2);
  BOOST_TEST(map.lanes[0].workers.value().first == 1);
  BOOST_TEST(map.lanes[0].reads == 16);
  BOOST_TEST(map.whole_job[0].read == 1);
}

BOOST_AUTO_TEST_CASE(the_timeline_keeps_the_rank_that_left_among_many) {
  std::string batches;
  for (int rank = 0; rank < 100; ++rank)
    batches += std::string(rank == 0 ? "" : ",") + (rank == 37 ? "[[4,499]]" : "[[4,500]]");
  const Timeline timeline = timeline_of(
      "'strategy':'explicit','world_size':100,'batch_size':4,'batches':[" + batches + "]");
  BOOST_TEST(std::ssize(timeline.lanes) == Timeline::kMostLanes);
  BOOST_TEST(std::ranges::count(timeline.lanes, 37, &Timeline::Lane::rank) == 1);
  BOOST_TEST(seconds_in(timeline.last_progress) < 100);
  for (const Timeline::Lane& lane : timeline.lanes) {
    BOOST_TEST((lane.fate && lane.fate->stuck) == (lane.rank != 37));
    BOOST_TEST(lane.last_spans.size() == Timeline::kMostSpans);
    BOOST_TEST(std::ssize(lane.bins) <= Timeline::kMostBins);
    BOOST_TEST(std::ranges::count(lane.bins, Occupation::computing) >= Timeline::kMostBins / 2 - 2);
  }
}

BOOST_AUTO_TEST_CASE(a_rank_that_a_restart_adds_is_idle_before_it) {
  const Timeline timeline = timeline_of(
      "'strategy':'exact','rows':[4000],'world_size':2,'batch_size':8,"
      "'restarts':[{'after_steps':100,'world_size':3}]");
  BOOST_TEST_REQUIRE(timeline.kills.size() == 1U);
  BOOST_TEST_REQUIRE(timeline.lanes.size() == 3U);
  const Count bin = timeline.kills[0] / timeline.bin_ticks;
  BOOST_TEST((timeline.lanes[2].bins.at(bin - 1) == Occupation::nothing));
  BOOST_TEST((timeline.lanes[2].bins.at(bin + 1) != Occupation::nothing));
}

BOOST_AUTO_TEST_SUITE_END()
