// The checker renumbers rows and takes alike ranks together. Neither may change what it counts.
#include "sim/check/checker.hpp"
#include "tests/support/jobs.hpp"

namespace lockstep::test {
namespace {

/// Reads the real layout, rank by rank and row by row.
void compare_with_real_rows(const Job& drawn) {
  const check::CheckResult checked = check::Checker().check_given_order(drawn);
  if (!checked.counted || drawn.draws_at_random()) return;
  std::vector<Count> reads(drawn.total_rows());
  Budget budget;
  bool same_batches = true;
  SinkOf sink([&](Count rank, RankLayout& layout) {
    apply_trainer(drawn, rank, checked.batch_limit, layout);
    same_batches &= std::ranges::equal(layout.delivery_order(budget),
                                       checked.pass.batches(checked.pass.group_of(rank)));
    for (const Stream& stream : layout.streams) {
      stream.for_each_run(0, stream.length, [&](const Run& run, Count times) {
        for (Count index = 0; index < run.count; ++index) reads[run.row(index)] += times;
      });
    }
  });
  drawn.lay_out({}, sink, budget);

  check::RowCounts real;
  for (Count row = 0; row < drawn.total_rows(); ++row) {
    real.unread += reads[row] == 0 ? 1 : 0;
    real.repeated += std::max<Count>(reads[row] - 1, 0);
    if (reads[row] == 0) real.first_unread = std::min(real.first_unread, row);
    if (reads[row] > 1) real.first_repeated = std::min(real.first_repeated, row);
  }
  const check::RowCounts& rows = checked.pass.rows;
  BOOST_TEST_REQUIRE(
      (same_batches && rows.unread == real.unread && rows.repeated == real.repeated &&
       rows.first_unread == real.first_unread && rows.first_repeated == real.first_repeated),
      flags_of(drawn.scenario()));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(large_layouts_test)

BOOST_AUTO_TEST_CASE(counts_and_first_rows_are_those_of_the_real_layout) {
  SeededChoices choices(7);
  for (int round = 0; round < 600; ++round) {
    for (const Strategy* strategy : all_strategies()) {
      if (strategy->keys.contains(Key::batches)) continue;
      Scenario drawn =
          scenario(fmt::format("'strategy':'{}','epoch_rows':9,'epoch_batches':3", strategy->name));
      if (!strategy->variants.empty())
        drawn.set(Key::variant).variant =
            strategy->variants[choices.up_to(std::ssize(strategy->variants) - 1)].name;
      drawn.world_size = choices.between(1, 30);
      if (strategy->keys.contains(Key::num_nodes) && drawn.world_size % 3 == 0)
        drawn.set(Key::num_nodes).num_nodes = 3;
      drawn.num_workers = choices.between(1, 3);
      drawn.batch_size = strategy == &strategies::kNemoTarred ? 1 : choices.between(1, 5);
      drawn.mode = static_cast<Mode>(choices.up_to(2));
      drawn.drop_last = choices.one_in(2);
      drawn.grad_accum = choices.between(1, 2);
      if (choices.one_in(3))
        drawn.set(Key::limit_batches).limit_batches = BatchLimit{choices.up_to(6)};
      const Count largest = choices.one_in(2) ? 9 : 200;
      for (Count sources = choices.between(1, 12); sources > 0; --sources)
        drawn.set(Key::rows).rows.push_back(choices.up_to(largest));
      compare_with_real_rows(Job(drawn));
    }
  }
}

BOOST_AUTO_TEST_CASE(no_loader_walks_every_shard_for_every_rank) {
  for (const Strategy* strategy : all_strategies()) {
    if (strategy->keys.contains(Key::batches)) continue;
    for (std::size_t variant = 0; variant < std::max<std::size_t>(strategy->variants.size(), 1);
         ++variant) {
      Scenario large =
          scenario(fmt::format("'strategy':'{}','rows':['1000x20001'],'world_size':4096,'num_"
                               "workers':4,'batch_size':1,'epoch_rows':9,'epoch_batches':3",
                               strategy->name));
      if (!strategy->variants.empty())
        large.set(Key::variant).variant = strategy->variants[variant].name;
      const Judgement checked = check::check_job(Job(large), {.budget = 2'000'000}).judgement;
      BOOST_TEST(!checked.unknown_reasons.contains(UnknownReason::over_budget), flags_of(large));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
