#include <boost/test/unit_test.hpp>
#include <lockstep/core.hpp>
#include <numeric>
#include <random>

using namespace lockstep;

namespace {

using Rows = std::vector<Count>;
using Stretches = std::vector<Stretch>;

/// The rows of an order by their number in the data, a window at a time.
Rows rows_of(const Rows& blocks, Count window, std::optional<std::uint64_t> seed, Count epoch) {
  Rows starts(blocks.size());
  std::exclusive_scan(blocks.begin(), blocks.end(), starts.begin(), Count{0});
  const StreamOrder order(blocks, window, seed, epoch);
  Rows rows;
  while (std::ssize(rows) < order.rows()) {
    const Stretch whole = order.window_at(std::ssize(rows));
    Rows held;
    for (const Interval& part : order.blocks_in(whole)) {
      for (Count row = part.start; row < part.end; ++row) held.push_back(starts[part.source] + row);
    }
    for (const Count place : order.places_of(whole)) rows.push_back(held.at(place));
  }
  return rows;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(stream_test)

BOOST_AUTO_TEST_CASE(an_order_holds_each_row_once) {
  std::mt19937_64 random(1);
  for (int index = 0; index < 500; ++index) {
    Rows blocks(random() % 8);
    for (Count& rows : blocks) rows = static_cast<Count>(random() % 20);
    const auto window = static_cast<Count>(1 + random() % 30);
    Rows in_order(std::reduce(blocks.begin(), blocks.end()));
    std::iota(in_order.begin(), in_order.end(), 0);
    BOOST_REQUIRE(rows_of(blocks, window, std::nullopt, index) == in_order);
    BOOST_REQUIRE(std::ranges::is_permutation(rows_of(blocks, window, random(), index), in_order));
  }
}

BOOST_AUTO_TEST_CASE(the_seed_and_the_epoch_each_change_the_order) {
  const Rows blocks{9, 9, 9, 9};
  BOOST_TEST(rows_of(blocks, 6, 0, 0) != rows_of(blocks, 6, 1, 0));
  BOOST_TEST(rows_of(blocks, 6, 0, 0) != rows_of(blocks, 6, 0, 1));
}

BOOST_AUTO_TEST_CASE(each_worker_reads_one_stretch_and_leaves_its_end) {
  const ExactStreamPlanner planner({{0, 32}}, {.world_size = 2, .num_workers = 2, .batch_size = 4});
  BOOST_TEST((planner.stretches(1, 0) == Stretches{{8, 16}}));
  BOOST_TEST((planner.left_after(1) == Stretches{{4, 8}, {12, 32}}));
  const ExactStreamPlanner resumed(planner.left_after(1), {.world_size = 3, .batch_size = 4});
  BOOST_TEST((resumed.stretches(0, 0) == Stretches{{4, 8}, {12, 16}}));
  BOOST_TEST(resumed.left_after(2).empty());
}

BOOST_AUTO_TEST_CASE(bad_arguments_are_refused) {
  BOOST_CHECK_THROW(ExactStreamPlanner({{4, 8}, {0, 4}}, {.batch_size = 1}), std::invalid_argument);
  BOOST_CHECK_THROW(ExactStreamPlanner({{0, 4}}, {.batch_size = 1}).left_after(5),
                    std::invalid_argument);
  BOOST_CHECK_THROW(StreamOrder(Rows{-1}, 1, 0, 0), std::invalid_argument);
  BOOST_CHECK_THROW(StreamOrder(Rows{1}, 0, 0, 0), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()
