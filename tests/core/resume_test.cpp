#include <boost/test/unit_test.hpp>
#include <lockstep/core.hpp>

using namespace lockstep;

namespace {

using Rows = std::vector<Count>;
using Keys = std::vector<CheckpointKey>;
using Intervals = std::vector<Interval>;
using State = std::vector<std::pair<std::string, Count>>;

}  // namespace

BOOST_AUTO_TEST_SUITE(resume_test)

BOOST_AUTO_TEST_CASE(rows_before_the_first_key_remain) {
  const Remainder left(Rows{12, 8}, Keys{{1, 4, 7}, {0, 8, 11}, {0, 0, 7}});
  BOOST_TEST(std::ranges::equal(left.rows(), Rows{0, 4}));
  BOOST_TEST(std::ranges::equal(left.intervals(), Intervals{{1, 0, 4}}));
}

BOOST_AUTO_TEST_CASE(nothing_keeps_a_view_of_its_arguments) {
  const JobShape shape{.world_size = 1, .num_workers = 2, .batch_size = 4};
  Rows rows{13, 13};
  const ReferencePlanner planner(rows, shape);
  rows.assign(2, 0);
  BOOST_TEST((planner.worker_intervals(0, 1) == Intervals{{0, 8, 13}, {1, 6, 13}}));

  const auto& left = Remainder(Rows{12, 8}, Keys{{0, 0, 7}}).rows();
  BOOST_TEST(std::ranges::equal(left, Rows{4, 8}));
}

BOOST_AUTO_TEST_CASE(a_planned_interval_is_split_around_consumed_rows) {
  const Remainder left(Rows{1000}, Keys{{0, 0, 50}, {0, 500, 599}, {0, 0, 99}});
  Intervals real;
  left.translate({0, 390, 410}, [&](const Interval& rows) { real.push_back(rows); });
  BOOST_TEST((real == Intervals{{0, 490, 500}, {0, 600, 610}}));
  BOOST_CHECK_THROW(left.translate({0, 0, 801}, [](const Interval&) {}), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(keys_outside_their_source_are_refused) {
  for (const CheckpointKey key : {CheckpointKey{1, 0, 0}, {0, 0, 8}, {0, -1, 3}, {0, 5, 2}}) {
    BOOST_CHECK_THROW(Remainder(Rows{8}, Keys{key}), std::invalid_argument);
  }
}

BOOST_AUTO_TEST_CASE(names_are_split_at_their_last_colon) {
  const std::vector<std::string> names{"t", "t:1"};
  const auto imported = import_checkpoint(
      names, State{{"t:1:4", 7}, {"t:1", 2}, {"epochs", 3}, {"u:0", 1}, {"t:x", 1}});
  BOOST_TEST((imported.keys == Keys{{1, 4, 7}, {0, 1, 2}}));
  BOOST_TEST(imported.unmatched == (std::vector<std::string>{"epochs", "u:0", "t:x"}));
}

BOOST_AUTO_TEST_CASE(a_name_that_two_sources_share_is_refused) {
  const std::vector<std::string> names{"a", "a", "b"};
  BOOST_CHECK_THROW(import_checkpoint(names, State{{"a:0", 7}}), std::invalid_argument);
  BOOST_TEST(import_checkpoint(names, State{{"b:0", 7}}).keys.at(0).source == 2);
}

BOOST_AUTO_TEST_SUITE_END()
