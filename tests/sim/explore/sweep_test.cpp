#include "sim/explore/sweep/sweep.hpp"

#include "sim/check/checker.hpp"
#include "sim/model/loaders/row_period.hpp"
#include "tests/support/jobs.hpp"

namespace lockstep::test {

using namespace lockstep::check;
using namespace lockstep::explore;
namespace {

std::string checked_alone(const Scenario& point, const Policy& policy = {}) {
  try {
    const CheckResult result = check_job(Job(point), policy);
    return fmt::format("{} {}", name_of(result.judgement.verdict()),
                       result.counted ? result.pass.most_batches : 0);
  } catch (const InputError& error) {
    return error.what();
  }
}

std::string in_sweep(const Point& point, std::string_view reason) {
  return reason.empty() ? fmt::format("{} {}", name_of(point.verdict), point.most_batches)
                        : std::string(reason);
}

/// All of a pass that should repeat with the period.
std::string remainders(const Job& job) {
  const CheckResult result = check_job(job);
  if (!result.counted) return std::string(result.pass.loader.error);
  const FindingIds errors =
      result.judgement.errors() - FindingIds{FindingId::unread_rows, FindingId::repeated_rows};
  std::string text = fmt::format("{} {} {}", result.pass.rows.unread, result.pass.rows.repeated,
                                 result.pass.most_batches - result.pass.fewest_batches);
  for (const FindingId id : errors) text += fmt::format(" {}", name_of(id));
  return text;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sweep_test)

BOOST_AUTO_TEST_CASE(every_point_is_judged_as_if_alone) {
  const Sweep sweep(scenario("'rows':[7,9,4],'batches':[[[2,3]],[[2,4]]],'batch_norm':true"),
                    {.vary = {"rows=0..40:5", "num_workers=1,3", "batch_size=0..3",
                              "strategy=explicit,merlin,nemo-tarred,reference,torch-sampler"}});
  Count next = 0;
  std::vector<std::string> found;
  const PointVisitor note = [&](const Point& point, const Place& place, std::string_view reason) {
    if (point.index == next && place == sweep.grid().place(next)) ++next;
    found.push_back(in_sweep(point, reason));
  };
  const Tally tally = run_sweep(sweep, {.threads = 3, .each_point = note}).tally;
  BOOST_TEST_REQUIRE(next == 9 * 2 * 4 * 5);
  for (Count point = 0; point < next; ++point) {
    const Place place = sweep.grid().place(point);
    if (place[2] == 0) {
      BOOST_TEST(contains(found[point], "batch_size"));
    } else {
      BOOST_TEST(found[point] == checked_alone(sweep.grid().scenario(place)));
    }
  }
  for (const PointVerdict verdict : {PointVerdict::safe, PointVerdict::unsafe}) {
    BOOST_TEST(tally.verdicts[verdict] == std::ranges::count_if(found, [&](const auto& words) {
                 return words.starts_with(name_of(verdict));
               }));
  }
  Count explained = 0;
  for (const InvalidPoints& kind : tally.invalid) explained += kind.points;
  BOOST_TEST(explained == tally.verdicts[PointVerdict::invalid]);
}

BOOST_AUTO_TEST_CASE(a_resized_job_is_as_a_new_one) {
  for (const std::string keys :
       {"'strategy':'reference','checkpoint':{'s1:0':6},'min_batch_size':2",
        "'strategy':'mosaic-streaming','num_nodes':2", "'strategy':'nemo-tarred'",
        "'strategy':'merlin'", "'strategy':'torch-sampler','declared_steps':[3,3]"}) {
    const Sweep sweep(
        scenario(keys + ",'rows':[9,4]"),
        {.vary = {"world_size=1..4", "rows=0..12:3", "batch_size=1,3", "num_workers=0..2"},
         .method = {.policy = {.deny = {FindingId::ignored_setting}}}});
    const PointVisitor compare = [&](const Point& point, const Place& place,
                                     std::string_view reason) {
      BOOST_TEST(in_sweep(point, reason) ==
                 checked_alone(sweep.grid().scenario(place), sweep.method().policy));
    };
    BOOST_TEST(run_sweep(sweep, {.threads = 1, .each_point = compare}).tally.verdicts.total() ==
               120);
  }
}

BOOST_AUTO_TEST_CASE(a_restart_with_its_own_grad_accum_ends_the_global_batch) {
  const Job restarted =
      job("'strategy':'exact-stream','rows':[9000],'world_size':2,'batch_size':4,'global_batch':16,"
          "'restarts':[{'after_steps':1,'grad_accum':5},{'after_steps':1,'world_size':4}]");
  BOOST_TEST(row_period(restarted).rows == 4 * 4 * 5);
}

BOOST_AUTO_TEST_CASE(a_claimed_period_is_one) {
  Count periodic = 0;
  for (const Strategy* strategy : all_strategies()) {
    SeededChoices choices(11);
    for (int i = 0; i < 400; ++i) {
      Job drawn(random_scenario(*strategy, choices));
      const RowPeriod period = row_period(drawn);
      if (!period.repeats) continue;
      ++periodic;
      const auto after = [&](Count periods) {
        drawn.edit([&](Scenario& grown) { grown.rows.back() += periods * period.rows; });
        return remainders(drawn);
      };
      const std::string early = after(1000);
      BOOST_TEST_REQUIRE(early == after(1), flags_of(drawn.scenario()));
    }
  }
  BOOST_TEST(periodic > 1000);
}

BOOST_AUTO_TEST_CASE(heat_maps_are_bounded_and_hold_every_point) {
  const Sweep sweep(scenario("'strategy':'tzrec-legacy','batch_norm':true"),
                    {.vary = {"rows=1..130", "world_size=1..3", "batch_size=2..71"}});
  const SweepResult result = run_sweep(sweep, {.for_page = true});
  BOOST_TEST(result.heat_maps.size() == 3U);
  Count cells = 0;
  for (const HeatMap& map : result.heat_maps) {
    CountsBy<PointVerdict> all;
    for (const HeatCell& cell : map.cells) all.add(cell.verdicts);
    BOOST_TEST(all.counts == result.tally.verdicts.counts);
    cells += std::ssize(map.cells);

    const HeatCell& cell = map.cell(1, 2);
    const Place place = sweep.grid().place(cell.example);
    BOOST_TEST(map.rows->of(place[*map.down]) == 1);
    BOOST_TEST(map.columns.of(place[map.across]) == 2);
    BOOST_TEST(checked_alone(sweep.scenario(cell.example))
                   .starts_with(cell.errors.empty() ? "safe" : "unsafe"));
  }
  BOOST_TEST(cells <= kMostHeatCells);
}

BOOST_AUTO_TEST_CASE(progress_can_end_a_huge_sweep) {
  const Sweep sweep(scenario("'strategy':'exact','batch_size':8"),
                    {.vary = {"rows=1..1000000000000000", "world_size=1..4"}});
  const Progress give_up = [](Count done, Count total) {
    if (done > 10'000) bad_input("enough of {}", total);
  };
  BOOST_TEST(input_error([&] { run_sweep(sweep, {.threads = 2, .progress = give_up}); }) ==
             "enough of 4000000000000000");
}

BOOST_AUTO_TEST_CASE(axes_take_lists_ranges_and_json) {
  const Axis mixed("batch-size=1, 8..20:8,3", {});
  BOOST_TEST(mixed.size() == 4);
  BOOST_TEST(mixed.label(2) + mixed.label(3) == "163");
  BOOST_TEST(Axis(R"(checkpoint={"a,]:0":1,"b:0":2},{})", {}).size() == 2);
  BOOST_TEST(Axis("limit_batches=null,0.5,10", {}).value(0).is_null());
  BOOST_TEST(!Axis("rows=[1,2],10x4", {}).sizes_last_source());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
