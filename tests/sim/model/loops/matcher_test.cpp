#include "sim/model/loops/matcher.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <optional>
#include <vector>

#include "sim/base/choices.hpp"
#include "sim/model/loops/tracing.hpp"

using namespace lockstep;

namespace {

void expand(const Trace& trace, std::size_t node, std::vector<Activity>& calls) {
  if (trace.is_leaf(node)) return calls.push_back(trace.nodes[node].call.what);
  for (Count time = 0; time < trace.nodes[node].times; ++time) {
    for (std::size_t child = node + 1; child < trace.nodes[node].end;
         child = trace.nodes[child].end)
      expand(trace, child, calls);
  }
}

Trace trace_of(const Loop& loop, Count batches) {
  Trace trace;
  trace_rank(loop, std::vector<RankEpochs>{{loop.epochs, batches}}, collectives_of(loop), trace);
  return trace;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(matcher_test)

BOOST_AUTO_TEST_CASE(it_finds_what_a_walk_of_every_call_finds) {
  SeededChoices draw(1);
  int parted = 0;
  constexpr int kCases = 3000;
  for (int i = 0; i < kCases; ++i) {
    Scenario keys;
    keys.trainer = static_cast<TrainerId>(draw.up_to(2));
    keys.wrapper = static_cast<WrapperId>(draw.up_to(2));
    keys.sync = Sync::step;
    keys.has_buffers = draw.one_in(2);
    keys.grad_accum = draw.between(1, 5);
    keys.set(Key::epochs).epochs = draw.between(1, 30);
    if (draw.one_in(2)) keys.max_steps = draw.between(1, 60);
    const Loop loop(keys);
    const Trace one = trace_of(loop, draw.up_to(12));
    const Trace other = trace_of(loop, draw.up_to(12));
    std::vector<Activity> mine;
    std::vector<Activity> theirs;
    expand(one, 0, mine);
    expand(other, 0, theirs);
    Budget budget;
    const std::optional<Parting> found = first_parting(one, other, budget);
    const Count position = found ? static_cast<Count>(found->position) : std::ssize(mine);
    BOOST_REQUIRE(position == std::ranges::mismatch(mine, theirs).in1 - mine.begin());
    parted += found ? 1 : 0;
  }
  BOOST_TEST((parted > kCases / 10 && parted < kCases * 9 / 10));
}

BOOST_AUTO_TEST_CASE(its_cost_depends_on_neither_batches_nor_epochs) {
  Scenario keys;
  keys.trainer = TrainerId::hf_trainer;
  keys.max_steps = Count{1} << 60;
  const Loop loop(keys);
  Budget budget(1000);
  BOOST_TEST(!first_parting(trace_of(loop, 1'000'003), trace_of(loop, 999'983), budget));
}

BOOST_AUTO_TEST_SUITE_END()
