#include <iterator>

#include "fuzz/oracles/agreement.hpp"
#include "sim/model/scenario/keys.hpp"
#include "sim/simulate/simulate.hpp"
#include "tests/support/jobs.hpp"

using namespace lockstep;
using namespace lockstep::check;
using namespace lockstep::simulate;
using namespace lockstep::fuzz;
using namespace lockstep::test;

namespace {

Scenario resumable(const Strategy& strategy, Choices& draw) {
  const Scenario drawn = random_scenario(strategy, draw);
  Scenario plain = drawn;
  for (const Key key : {Key::limit_batches, Key::max_steps, Key::endless, Key::declared_steps,
                        Key::checkpoint, Key::batch_norm, Key::needs_rows, Key::sync,
                        Key::has_buffers, Key::trainer, Key::wrapper, Key::eval_collective}) {
    unset_key(plain, key);
  }
  plain.set(Key::checkpoint_every).checkpoint_every = draw.between(1, 3);
  return plain;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(simulation_properties_test)

BOOST_AUTO_TEST_CASE(simulator_checker_and_model_agree_on_every_strategy) {
  for (const Strategy* strategy : all_strategies()) {
    SeededChoices choices(4);
    for (int round = 0; round < 1000; ++round) {
      const Job drawn(random_scenario(*strategy, choices));
      const std::string problem =
          simulator_disagrees(drawn, simulate_job(drawn), check_job(drawn), model_rows(drawn));
      if (!problem.empty()) BOOST_FAIL(problem << ": " << flags_of(drawn.scenario()));
    }
  }
}

BOOST_AUTO_TEST_CASE(no_chain_of_restarts_breaks_exact_resume) {
  Count restarts_done = 0;
  for (const Strategy* strategy : {&strategies::kReference, &strategies::kExact}) {
    SeededChoices draw(5);
    for (int round = 0; round < 3000; ++round) {
      Scenario scenario = resumable(*strategy, draw);
      Count widest = scenario.world_size * scenario.batch_size;
      for (Count restarts = draw.between(1, 5); restarts > 0; --restarts) {
        const Restart restart{draw.up_to(4), draw.between(1, 5), draw.up_to(3),
                              draw.between(std::max<Count>(scenario.min_batch_size, 1), 6)};
        scenario.set(Key::restarts).restarts.push_back(restart);
        widest = std::max(widest, *restart.world_size * *restart.batch_size);
      }
      const SimulationResult result = simulate_job(Job(scenario));
      restarts_done += std::ssize(result.restarts);
      const Count threshold =
          scenario.mode == Mode::train && (*scenario.drop_last || scenario.min_batch_size > 1)
              ? widest
              : 12;
      const bool holds =
          result.outcome == Outcome::completed && result.repeated == 0 &&
          !result.judgement.errors().contains(FindingId::resume_skips_rows) &&
          result.unread <= (scenario.mode == Mode::predict ? 0 : scenario.epochs * (threshold - 1));
      if (!holds) BOOST_FAIL(summary(result.judgement) << ": " << flags_of(scenario));
    }
  }
  BOOST_TEST(restarts_done > 10000);
}

BOOST_AUTO_TEST_CASE(a_safe_job_survives_faults_and_restarts_on_its_own_shape) {
  std::map<Fault, Count> struck;
  for (const Strategy* strategy : all_strategies()) {
    if (strategy == &strategies::kTzrecLegacy) continue;  // Its own resume loses rows.
    SeededChoices draw(6);
    for (int round = 0; round < 500; ++round) {
      Scenario scenario = resumable(*strategy, draw);
      const SimulationResult calm = simulate_job(Job(scenario));
      if (calm.judgement.verdict() != Verdict::safe) continue;
      scenario.set(Key::faults).faults = true;
      scenario.set(Key::seed).seed = round;
      scenario.set(Key::session_counts).session_counts = static_cast<SessionCounts>(draw.up_to(3));
      scenario.set(Key::session_retries).session_retries = draw.up_to(1);
      scenario.set(Key::restarts).restarts = {{draw.up_to(3)}};
      if (strategy->resumes == Resumes::by_batch_count && draw.one_in(3))
        scenario.set(Key::shuffle_buffer).shuffle_buffer = 3;
      const SimulationResult rough = simulate_job(Job(scenario), {.seeds = 1});
      const bool replans = strategy->resumes != Resumes::by_batch_count;
      const bool same = rough.judgement.verdict() == Verdict::safe ||
                        (scenario.shuffle_buffer > 0 &&
                         rough.judgement.errors() == FindingIds{FindingId::ragged_microbatches});
      if (!same || rough.repeated != calm.repeated ||
          (!replans && (rough.unread != calm.unread || rough.steps != calm.steps))) {
        BOOST_FAIL(summary(rough.judgement) << ": " << flags_of(scenario));
      }
      for (const auto& [kind, times] : rough.faults) struck[kind] += times;
    }
  }
  for (const Fault kind : {Fault::stall, Fault::slow_link, Fault::throttle, Fault::kill})
    BOOST_TEST(struck[kind] > 100);
}

BOOST_AUTO_TEST_SUITE_END()
