#include "sim/check/shuffle.hpp"

#include <iterator>
#include <numeric>

#include "sim/base/json_writer.hpp"
#include "sim/check/plan.hpp"
#include "sim/model/findings/orders.hpp"
#include "sim/model/scenario/keys.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/program.hpp"

namespace lockstep::test {

using namespace lockstep::check;
namespace {

const std::string kTwoShort =
    "'strategy':'webdataset','rows':['1000x14','500x2'],'world_size':2,'batch_size':10";

CheckResult shuffled(const std::string& keys, const Policy& policy = {}) {
  return check_job(job(keys + ",'shuffle_shards':true"), policy);
}

/// So many sources of different sizes, from `least` up.
std::string distinct_rows(Count sources, Count least) {
  std::string rows = "'rows':[";
  for (Count source = 0; source < sources; ++source) rows += fmt::format("{},", least + source);
  rows.back() = ']';
  return rows;
}

/// The gravest verdict of any order, each checked on its own.
Verdict worst_verdict(const Job& given, const Policy& policy) {
  std::vector<Count> order(given.sources());
  std::iota(order.begin(), order.end(), 0);
  Checker checker;
  Verdict worst = Verdict::safe;
  do {
    const Verdict verdict = checker.check(in_order(given, order), policy).judgement.verdict();
    if (verdict != Verdict::safe) worst = verdict;
  } while (worst != Verdict::unsafe && std::ranges::next_permutation(order).found);
  return worst;
}

/// Few sources of similar sizes, so that bounds often come close.
Scenario near_the_edge(const Strategy& strategy, Choices& draw) {
  Scenario drawn = random_scenario(strategy, draw);
  drawn.set(Key::shuffle_shards).shuffle_shards = true;
  drawn.world_size = draw.between(1, 3);
  drawn.num_workers = draw.between(1, 2);
  const Count first = drawn.rows.front();
  const Count least = draw.up_to(30);
  const Count spread = draw.between(1, 8);
  drawn.rows.resize(draw.between(2, 5));
  for (Count& rows : drawn.rows) rows = least + draw.up_to(spread);
  if (!drawn.checkpoint.empty()) drawn.rows.front() = first;
  return drawn;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(shuffle_test)

BOOST_AUTO_TEST_CASE(two_short_shards_hang_when_one_rank_gets_both) {
  BOOST_TEST(summary(check_job(job(kTwoShort)).judgement) == "");
  const CheckResult result = shuffled(kTwoShort);
  BOOST_TEST(summary(result.judgement) == "error:unequal-steps");
  BOOST_TEST(result.pass.fewest_batches == 700);
  BOOST_TEST(result.judgement.orders->tried == 16 * 15 / 2);
  BOOST_TEST(result.judgement.orders->failed == 2 * (8 * 7 / 2));
}

BOOST_AUTO_TEST_CASE(the_printed_command_repeats_the_failure) {
  const Ran found = run("check --format json - --shuffle-shards --deny worker-skew",
                        R"({"strategy":"webdataset","rows":[9,9,1,1],"sources":["a","b","c","d"],)"
                        R"("num_workers":2,"batch_size":2})");
  BOOST_REQUIRE(found.status == 1);
  const Ran again =
      shell(*found.json().find("shuffle")->find("replay")->as_text() + " --format json");
  BOOST_TEST(again.status == 1);
  BOOST_TEST(again.field("findings") == found.field("findings"));
  BOOST_TEST(again.field("shuffle") == "(absent)");
}

BOOST_AUTO_TEST_CASE(findings_and_plans_name_sources_by_their_given_positions) {
  // The third shard is dealt to no rank, so the loss is too great if the large one comes last.
  const CheckResult lossy = shuffled(
      "'strategy':'nemo-tarred','rows':[50,5,5],'world_size':2,'batch_size':1,'mode':'predict',"
      "'max_unread':5",
      {.allow = {FindingId::wrong_length}});
  BOOST_TEST(lossy.judgement.orders->failing.back() == 0);
  BOOST_TEST((*lossy.judgement.find(FindingId::unread_rows))[Fact::source] == 0);

  const Job hangs = job(kTwoShort + ",'shuffle_shards':true");
  const PlanResult listed = plan(hangs, {});
  BOOST_TEST(listed.readers.front().rows == 7000);
  for (const SourceRows& rows : listed.intervals)
    BOOST_TEST(rows.end == hangs.scenario().rows[rows.source]);
}

BOOST_AUTO_TEST_CASE(bounds_prove_what_cannot_be_enumerated) {
  const std::string many =
      distinct_rows(2048, 5000) + ",'world_size':8,'num_workers':4,'batch_size':32,";
  for (const char* keys :
       {"'strategy':'webdataset','limit_batches':40000", "'strategy':'hf-datasets','join':true",
        "'strategy':'webdataset','mode':'predict'", "'strategy':'accelerate','variant':'dispatch'",
        "'strategy':'webdataset','variant':'with-epoch','epoch_rows':64000"}) {
    const CheckResult result = shuffled(many + keys + ",'max_unread':20000000");
    BOOST_TEST((result.judgement.verdict() == Verdict::safe), keys);
    BOOST_TEST(result.judgement.orders->tried == 0, keys);
  }
}

BOOST_AUTO_TEST_CASE(an_adverse_order_shows_what_samples_miss) {
  const std::string keys =
      distinct_rows(64, 100) +
      ",'strategy':'webdataset','world_size':2,'batch_size':1,'limit_batches':";
  const Count poorest = 32 * 100 + 31 * 32 / 2;
  BOOST_TEST((shuffled(keys + std::to_string(poorest)).judgement.verdict() == Verdict::safe));
  const CheckResult result = shuffled(keys + std::to_string(poorest + 1));
  BOOST_TEST(result.judgement.errors().contains(FindingId::unequal_steps));
  BOOST_TEST(result.judgement.orders->failed == 0);
}

BOOST_AUTO_TEST_CASE(no_proof_and_no_failure_is_unknown) {
  const std::string keys =
      distinct_rows(40, 100) + ",'strategy':'merlin','part_rows':50,'batch_size':7";
  BOOST_TEST((shuffled(keys, {.budget = 10'000'000}).judgement.verdict() == Verdict::unknown));
  BOOST_TEST(summary(shuffled(kTwoShort + ",'join':true,'grad_accum':2").judgement) ==
             "?join-with-accumulation");
  BOOST_TEST(shuffled(keys, {.budget = 100})
                 .judgement.unknown_reasons.contains(UnknownReason::over_budget));
}

BOOST_AUTO_TEST_CASE(simulate_and_gate_hold_every_order_too) {
  const std::string keys = kTwoShort + ",'shuffle_shards':true";
  const std::string simulate = "simulate --format json " + flags_of(scenario(keys));
  BOOST_TEST(run(simulate).field("outcome") == R"("stuck")");
  const std::string limited = simulate + " --limit-batches 600 --coverage sample";
  BOOST_TEST(run(limited).status == 0);
  BOOST_TEST(run(limited + R"( --restarts '[{"after_steps":5}]')").status == 0);
  BOOST_TEST(run(limited + R"( --restarts '[{"after_steps":5,"num_workers":0}]')").status == 3);
  BOOST_TEST(run("gate -", to_json(to_value(scenario(keys)))).status == 1);
}

BOOST_AUTO_TEST_CASE(the_verdict_is_that_of_the_worst_order) {
  Count proofs = 0;
  for (const Strategy* strategy : all_strategies()) {
    if (strategy->shuffle_bounds == nullptr) continue;
    for (std::uint64_t seed = 0; seed < 3000; ++seed) {
      SeededChoices draw(seed);
      const Job drawn(near_the_edge(*strategy, draw));
      Policy policy;
      if (draw.one_in(2)) policy.allow = {FindingId::unread_rows, FindingId::wrong_length};
      if (draw.one_in(4))
        policy.deny = {draw.one_in(2) ? FindingId::small_batch : FindingId::repeated_rows};
      const Judgement judgement = check_job(drawn, policy).judgement;
      proofs += judgement.orders && judgement.orders->method == Orders::Method::bounds ? 1 : 0;
      const Verdict worst = worst_verdict(drawn, policy);
      const bool modest = worst == Verdict::safe && judgement.verdict() == Verdict::unknown &&
                          drawn.scenario().epochs > 1;
      if (judgement.verdict() != worst && !modest) BOOST_ERROR(flags_of(drawn.scenario()));
    }
  }
  BOOST_TEST(proofs > 1000);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
