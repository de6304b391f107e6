#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <limits>
#include <lockstep/core.hpp>
#include <numeric>
#include <random>

using namespace lockstep;

namespace {

using Counts = std::vector<Count>;
using Weights = std::vector<double>;

struct DrawnMix {
  Counts sizes;
  Weights weights;
  Count rows = 0;
};

DrawnMix draw_mix(std::mt19937_64& random) {
  DrawnMix mix{.rows = static_cast<Count>(1 + random() % 150)};
  for (auto sources = 1 + random() % 12; sources > 0; --sources) {
    mix.sizes.push_back(static_cast<Count>(1 + random() % 40));
    const bool is_left_out = !mix.weights.empty() && random() % 6 == 0;
    mix.weights.push_back(is_left_out ? 0 : std::pow(1.5, static_cast<double>(random() % 12)));
  }
  return mix;
}

Counts sources_of(const MixOrder& order) {
  Counts sources;
  for (Count position = 0; position < order.rows(); ++position)
    sources.push_back(order.source_at(position));
  return sources;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(mix_test)

BOOST_AUTO_TEST_CASE(each_source_gives_its_share_and_is_spread_evenly) {
  std::mt19937_64 random(1);
  for (int index = 0; index < 300; ++index) {
    const auto [sizes, weights, rows] = draw_mix(random);
    const MixOrder order(sizes, weights, rows);
    Counts given(sizes.size());
    Count widest_gap = 0;
    for (Count position = 0; position < rows; ++position) {
      BOOST_REQUIRE(given == order.given_before(position));
      for (std::size_t source = 0; source < sizes.size(); ++source) {
        widest_gap = std::max(widest_gap,
                              std::abs(given[source] * rows - order.shares()[source] * position));
      }
      ++given.at(order.source_at(position));
    }
    BOOST_REQUIRE(widest_gap < 2 * rows);
    BOOST_REQUIRE(given == order.shares());
    const double total = std::reduce(weights.begin(), weights.end());
    for (std::size_t source = 0; source < sizes.size(); ++source) {
      const double exact = static_cast<double>(rows) * weights[source] / total;
      BOOST_REQUIRE(std::abs(static_cast<double>(given[source]) - exact) < 1);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_source_goes_on_from_epoch_to_epoch_and_round_to_round) {
  std::mt19937_64 random(2);
  for (int index = 0; index < 300; ++index) {
    const auto [sizes, weights, rows] = draw_mix(random);
    const MixOrder order(sizes, weights, rows);
    const Count share = order.shares()[0];
    Count round = 0;
    Count next = 0;
    for (Count epoch = 0; epoch < 4; ++epoch) {
      for (Count given = 0; given < share;) {
        const RoundPart part = order.round_part(0, epoch, {given, share});
        BOOST_REQUIRE(part.round == round && part.positions.start == next);
        BOOST_REQUIRE(next < part.positions.end && part.positions.end <= sizes[0]);
        given += part.positions.end - next;
        next = part.positions.end % sizes[0];
        round += next == 0 ? 1 : 0;
      }
    }
    BOOST_REQUIRE(round * sizes[0] + next == 4 * share);
  }
}

BOOST_AUTO_TEST_CASE(the_order_that_saved_states_count_in_stays_as_it_is) {
  const MixOrder order(Counts{4, 5, 1}, Weights{0.5, 0.3, 0.2});
  BOOST_TEST((order.shares() == Counts{5, 3, 2}));
  BOOST_TEST((sources_of(order) == Counts{0, 1, 0, 2, 0, 1, 0, 2, 0, 1}));
  BOOST_TEST((order.round_part(0, 3, {0, 5}) == RoundPart{3, {3, 4}}));
  BOOST_TEST(order.window_of(1, 1000) == 300);
  BOOST_TEST(MixOrder::seed_of(0, 1) == 0xA0761D6478BD6430);
}

BOOST_AUTO_TEST_CASE(a_rare_source_is_still_shuffled) {
  const MixOrder order(Counts{1000, 1000}, Weights{1, 1e-6}, 1'000'000);
  BOOST_TEST(order.window_of(1, 1600) == 100);
}

BOOST_AUTO_TEST_CASE(the_largest_sizes_and_weights_do_not_overflow) {
  constexpr Count kMost = std::numeric_limits<Count>::max();
  constexpr double kHeaviest = std::numeric_limits<double>::max();
  const MixOrder order(Counts{kMost, 3, 1}, Weights{kHeaviest, kHeaviest, 5e-324}, kMost);
  BOOST_TEST((order.shares() == Counts{kMost / 2 + 1, kMost / 2, 0}));
  BOOST_TEST((order.given_before(kMost) == order.shares()));
  BOOST_TEST(order.source_at(kMost - 1) != order.source_at(kMost - 2));
  BOOST_TEST((order.round_part(0, 2, {0, 9}) == RoundPart{1, {1, 10}}));
  BOOST_CHECK_THROW(order.round_part(1, kMost, {0, 1}), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(bad_arguments_are_refused) {
  for (const double weight : {-1.0, std::nan(""), std::numeric_limits<double>::infinity()})
    BOOST_CHECK_THROW(MixOrder(Counts{1, 1}, Weights{1, weight}), std::invalid_argument);
  BOOST_CHECK_THROW(MixOrder(Counts{1, 1}, Weights{0, 0}), std::invalid_argument);
  BOOST_CHECK_THROW(MixOrder(Counts{1, 0}, Weights{1, 1}), std::invalid_argument);
  BOOST_CHECK_THROW(MixOrder(Counts{1, 1}, Weights{1}), std::invalid_argument);
  BOOST_CHECK_THROW(MixOrder(Counts{1}, Weights{1}, 0), std::invalid_argument);
  BOOST_CHECK_THROW(MixOrder(Counts{1}, Weights{1}).source_at(1), std::invalid_argument);
  BOOST_CHECK_THROW(MixOrder(Counts{1}, Weights{1}).round_part(0, 0, {0, 2}),
                    std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()
