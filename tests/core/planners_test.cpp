// Holds both planners to their fresh-pass promises, row by row, on every point of a small grid.
#include <boost/test/unit_test.hpp>
#include <limits>
#include <lockstep/core.hpp>
#include <numeric>
#include <set>
#include <sstream>

using namespace lockstep;

namespace {

using Rows = std::vector<Count>;
constexpr Count kMost = std::numeric_limits<Count>::max();

Count sum(const Rows& values) { return std::accumulate(values.begin(), values.end(), Count{0}); }
Count spread(const Rows& values) { return std::ranges::max(values) - std::ranges::min(values); }

/// Every list of one to five sources over a few sizes; the longer the list, the fewer sizes.
std::vector<Rows> source_lists() {
  const std::vector<Rows> sizes{{0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 16, 17, 24, 25, 33},
                                {0, 1, 5, 13},
                                {0, 3, 8},
                                {1, 6},
                                {0, 5}};
  std::vector<Rows> all;
  for (std::size_t length = 1; length <= sizes.size(); ++length) {
    const Rows& choices = sizes[length - 1];
    for (std::size_t code = 0;; ++code) {
      Rows rows;
      std::size_t rest = code;
      for (; rows.size() < length; rest /= choices.size())
        rows.push_back(choices[rest % choices.size()]);
      if (rest > 0) break;
      all.push_back(rows);
    }
  }
  return all;
}

std::vector<JobShape> shapes() {
  std::vector<JobShape> all;
  for (Count ranks = 1; ranks <= 4; ++ranks) {
    for (Count workers = 1; workers <= 3; ++workers) {
      for (Count batch = 1; batch <= 4; ++batch) {
        for (const Mode mode : {Mode::train, Mode::eval, Mode::predict}) {
          for (Count threshold = 0; threshold <= batch; ++threshold)
            all.push_back({ranks, workers, batch, mode, threshold});
          all.push_back({ranks, workers, batch, mode, 0, true});
        }
      }
    }
  }
  return all;
}

std::string describe(const Rows& rows, const JobShape& shape) {
  std::ostringstream text;
  for (const Count size : rows) text << size << ' ';
  text << "W=" << shape.world_size << " K=" << shape.num_workers << " B=" << shape.batch_size
       << " mode=" << static_cast<int>(shape.mode) << " m=" << drop_threshold(shape);
  return text.str();
}

/// The first promise that the reference planner breaks here, or "".
std::string reference_breaks(const Rows& rows, const JobShape& shape) {
  const ReferencePlanner planner(rows, shape);
  const auto job = planner.job_intervals();
  const Count batch = shape.batch_size;
  const Count threshold = drop_threshold(shape);
  std::set<std::pair<Count, Count>> read;
  Rows steps;
  Rows totals;
  std::vector<Rows> shares(rows.size(), Rows(shape.world_size));
  for (Count rank = 0; rank < shape.world_size; ++rank) {
    Rows loads;
    for (Count worker = 0; worker < shape.num_workers; ++worker) {
      if (planner.worker_intervals(rank, worker) != job[rank][worker])
        return "one worker alone gets another plan";
      Count load = 0;
      Count last_source = -1;
      for (const auto& [source, start, end] : job[rank][worker]) {
        if (start < 0 || start >= end || end > rows.at(source)) return "in-bounds";
        if (source <= std::exchange(last_source, source)) return "one-interval";
        for (Count row = start; row < end; ++row) {
          if (!read.emplace(source, row).second) return "no-repeats";
        }
        load += end - start;
        shares[source][rank] += end - start;
      }
      if (load % batch != 0 && load % batch < threshold) return "min-batch";
      loads.push_back(load);
    }
    if (std::ranges::count_if(loads, [&](Count load) { return load % batch != 0; }) > 1)
      return "one-short-batch";
    if (spread(loads) > batch) return "worker-balance";
    if (sum(loads) != planner.rank_rows(rank)) return "rank_rows";
    totals.push_back(sum(loads));
    steps.push_back((sum(loads) + batch - 1) / batch);
  }
  const Count unread = sum(rows) - sum(totals);
  const bool predicts = shape.mode == Mode::predict;
  if (!predicts && spread(steps) > 0) return "equal-steps";
  if (unread > (predicts ? 0 : shape.world_size * std::max<Count>(threshold, 1) - 1))
    return "few-unread";
  if (threshold <= 1 && unread > 0 && sum(rows) / shape.world_size % batch != 0)
    return "no-needless-drop";
  if (spread(totals) > 1) return "rank-balance";
  if (unread == 0 &&
      std::ranges::any_of(shares, [](const Rows& share) { return spread(share) > 1; }))
    return "source-spread";
  return "";
}

/// Likewise for the exact planner, which must also read the most rows that any plan could.
std::string exact_breaks(Count rows, const JobShape& shape, Count needs, Count accumulation) {
  const ExactPlanner planner(rows, shape, needs, accumulation);
  const Count least = shape.mode == Mode::train
                          ? std::min(shape.batch_size, std::max(needs, drop_threshold(shape)))
                          : 1;
  Count next = 0;
  Count last_size = shape.batch_size;
  for (Count step = 0; step < planner.steps(); ++step) {
    if (planner.rows_after(step) != next) return "rows_after";
    for (Count rank = 0; rank < shape.world_size; ++rank) {
      const auto [offset, size] = planner.batch(step, rank);
      if (offset != next) return "rows are not handed out in order";
      if (size > std::exchange(last_size, size)) return "a larger batch follows a smaller";
      if (size < least && shape.mode != Mode::predict) return "min-batch or equal-steps";
      next += size;
    }
  }
  Count best = shape.mode == Mode::predict ? rows : 0;
  for (Count steps = 0; steps * shape.world_size * least <= rows; ++steps) {
    best = std::max(best, std::min(rows, steps * shape.world_size * shape.batch_size));
  }
  return next == best && planner.rows_after(planner.steps()) == next ? "" : "few-unread";
}

}  // namespace

BOOST_AUTO_TEST_SUITE(planners_test)

BOOST_AUTO_TEST_CASE(the_reference_planner_keeps_its_promises) {
  const auto lists = source_lists();
  std::size_t points = 0;
  for (const JobShape& shape : shapes()) {
    for (const Rows& rows : lists) {
      const std::string broken = reference_breaks(rows, shape);
      if (!broken.empty()) BOOST_FAIL(broken << ": " << describe(rows, shape));
      ++points;
    }
  }
  BOOST_TEST(points == 69336U);
}

BOOST_AUTO_TEST_CASE(the_exact_planner_keeps_its_promises) {
  std::size_t points = 0;
  for (const JobShape& shape : shapes()) {
    for (Count rows = 0; rows <= 70; ++rows) {
      for (const auto& [needs, accumulation] : {std::pair{1, 1}, {2, 1}, {1, 3}, {3, 2}}) {
        const std::string broken = exact_breaks(rows, shape, needs, accumulation);
        if (!broken.empty())
          BOOST_FAIL(broken << ": " << describe({rows}, shape) << " needs=" << needs
                            << " G=" << accumulation);
        ++points;
      }
    }
  }
  BOOST_TEST(points == 184032U);
}

BOOST_AUTO_TEST_CASE(the_exact_planner_shares_the_tail_over_two_steps) {
  const ExactPlanner planner(8193, {.batch_size = 1024});
  BOOST_TEST(planner.steps() == 9);
  BOOST_TEST(planner.batch(6, 0).size == 1024);
  BOOST_TEST(planner.batch(7, 0).size == 513);
  BOOST_TEST(planner.batch(8, 0).size == 512);
  BOOST_TEST(ExactPlanner(8193, {.batch_size = 1024}, 1, 4).steps() == 12);
}

BOOST_AUTO_TEST_CASE(nothing_overflows_at_the_limits) {
  const Rows rows{kMost - 5, 5};
  const JobShape widest{kMaxWorldSize, kMaxWorkers, kMaxBatchSize, Mode::predict};
  const ReferencePlanner planner(rows, widest);
  BOOST_TEST(planner.worker_intervals(kMaxWorldSize - 1, kMaxWorkers - 1).front().end == kMost - 5);
  for (const JobShape& shape :
       {widest, JobShape{}, JobShape{3, 1, 1, Mode::predict}, JobShape{1, 1, kMaxBatchSize}}) {
    const ExactPlanner exact(kMost, shape, 1, kMaxBatchSize);
    BOOST_TEST(exact.rows_after(exact.steps()) == kMost);
  }
}

BOOST_AUTO_TEST_CASE(even_shares_cover_the_table) {
  const Rows rows{33, 0, 47};
  BOOST_TEST((even_share(rows, 0, 1) == std::vector<Interval>{{0, 0, 33}, {2, 0, 47}}));
  BOOST_TEST((even_share(rows, 0, 8) == std::vector<Interval>{{0, 0, 5}, {2, 0, 5}}));
  BOOST_TEST((even_share(rows, 7, 8) == std::vector<Interval>{{0, 29, 33}, {2, 41, 47}}));
}

BOOST_AUTO_TEST_CASE(arguments_out_of_range_are_refused) {
  BOOST_CHECK_THROW(ReferencePlanner(Rows{-1}, {}), std::invalid_argument);
  BOOST_CHECK_THROW(ReferencePlanner(Rows{kMost, 1}, {}), std::invalid_argument);
  BOOST_CHECK_THROW(ReferencePlanner(Rows{1}, {.min_batch_size = 2}), std::invalid_argument);
  BOOST_CHECK_THROW(ReferencePlanner(Rows{1}, {}).worker_intervals(1, 0), std::invalid_argument);
  BOOST_CHECK_THROW(ExactPlanner(1, {.world_size = 0}), std::invalid_argument);
  BOOST_CHECK_THROW(ExactPlanner(1, {}).batch(1, 0), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()
