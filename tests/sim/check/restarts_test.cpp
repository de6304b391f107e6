// `check` follows restarts by arithmetic, and is held here to the simulator.
#include "fuzz/oracles/agreement.hpp"
#include "sim/check/checker.hpp"
#include "sim/explore/sweep/sweep.hpp"
#include "sim/simulate/simulate.hpp"
#include "tests/support/jobs.hpp"

namespace lockstep::test {
namespace {

Scenario restarted(const Strategy& strategy, Choices& choices) {
  Scenario drawn = random_scenario(strategy, choices);
  drawn.set(Key::checkpoint_every).checkpoint_every = choices.between(1, 3);
  if (choices.one_in(2))
    drawn.set(Key::checkpoint_rule).checkpoint_rule = static_cast<CheckpointRule>(choices.up_to(6));
  do {
    Restart& restart = drawn.set(Key::restarts).restarts.emplace_back(Restart{choices.up_to(5)});
    if (choices.one_in(2)) restart.world_size = choices.between(1, 4);
    if (choices.one_in(4)) restart.num_workers = choices.up_to(3);
    if (choices.one_in(4)) restart.grad_accum = choices.between(1, 3);
  } while (choices.one_in(3));
  return drawn;
}

/// Holds each point of a sweep over every restart to a check of that very restart.
Count compare_every_restart(const Scenario& base) {
  const explore::Sweep sweep(base, {.every_restart = true});
  Count points = 0;
  explore::run_sweep(sweep, {.threads = 1,
                             .each_point = [&](const explore::Point& point, const explore::Place&,
                                               std::string_view) {
                               if (!explore::is_judged(point.verdict)) return;
                               const Scenario alone = sweep.scenario(point.index);
                               const check::CheckResult checked = check::check_job(Job(alone));
                               BOOST_TEST_REQUIRE((checked.judgement.errors() == point.errors &&
                                                   checked.unread() == point.unread &&
                                                   checked.repeated() == point.repeated),
                                                  flags_of(alone));
                               ++points;
                             }});
  return points;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(restarts_test)

BOOST_AUTO_TEST_CASE(check_finds_what_the_simulator_finds) {
  SeededChoices choices(18);
  Count followed = 0;
  Count unsafe = 0;
  for (int round = 0; round < 400; ++round) {
    for (const Strategy* strategy : all_strategies()) {
      const Scenario drawn = restarted(*strategy, choices);
      try {
        const Job restarted_job(drawn);
        const Judgement checked = check::check_job(restarted_job).judgement;
        const std::string differ = fuzz::restarts_disagree(
            restarted_job, checked, simulate::simulate_job(restarted_job, {.seeds = 1}));
        BOOST_TEST_REQUIRE(differ.empty(), differ << ": " << flags_of(drawn));
        followed += checked.unknown_reasons.empty() ? 1 : 0;
        unsafe += checked.find(FindingId::resume_skips_rows) != nullptr ? 1 : 0;
      } catch (const InputError&) {  // The rule or the shape does not suit this loader.
      }
    }
  }
  BOOST_TEST(followed > 3000);
  BOOST_TEST(unsafe > 100);
}

BOOST_AUTO_TEST_CASE(equivalent_steps_have_the_same_outcome) {
  SeededChoices choices(19);
  Count points = 0;
  for (int round = 0; round < 60; ++round) {
    for (const char* name :
         {"exact", "exact-stream", "reference", "torch-sampler", "tzrec-legacy"}) {
      points += compare_every_restart(scenario(
          fmt::format("'strategy':'{}','rows':[{},{}],'world_size':{},'batch_size':{},'grad_accum':"
                      "{},'needs_rows':{},'epochs':{},'checkpoint_every':{},'num_workers':{},'drop_"
                      "last':{},'restarts':[{{'after_steps':1,'world_size':{}}}]",
                      name, choices.between(1, 200), choices.between(40, 90), choices.between(1, 3),
                      choices.between(2, 4), choices.between(1, 2), choices.between(1, 2),
                      choices.one_in(3) ? 6 : 1, choices.between(1, 3), choices.between(1, 2),
                      choices.one_in(3), choices.between(1, 4))));
    }
  }
  BOOST_TEST(points > 10'000);
}

BOOST_AUTO_TEST_CASE(a_resume_of_production_size_takes_little_work) {
  const std::string keys =
      "'rows':[16384000000],'world_size':4096,'batch_size':8,'restarts':[{'after_steps':200000,'"
      "world_size':3072}],";
  constexpr Policy kLittle{.budget = 1'000'000};
  BOOST_TEST(summary(check::check_job(job(keys + "'strategy':'exact'"), kLittle).judgement) == "");
  // 200,000 batches of 3,072 ranks are skipped, and 200,000 of 4,096 ranks were trained on.
  BOOST_TEST(check::check_job(job(keys + "'strategy':'torch-sampler'"), kLittle).repeated() >=
             Count{200'000} * 1024 * 8);
}

BOOST_AUTO_TEST_CASE(chance_is_left_to_the_simulator) {
  const Judgement checked =
      check::check_job(job("'strategy':'reference','rows':[400],'batch_size':4,'shuffle_buffer':4,'"
                           "restarts':[{'after_steps':5}]"))
          .judgement;
  BOOST_TEST(checked.unknown_reasons.contains(UnknownReason::restarts));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
