#include "tests/support/program.hpp"

namespace lockstep::test {
namespace {

const std::string kMix =
    " --strategy exact-stream --rows 10000,100 --mix-weights 0.7,0.3 --mix-rows 1e3"
    " --world-size 2 --batch-size 10";

}  // namespace

BOOST_AUTO_TEST_SUITE(mix_verbs_test)

BOOST_AUTO_TEST_CASE(check_says_how_many_times_each_source_is_read) {
  const Ran ran = run("check --format json --epochs 2" + kMix);
  BOOST_TEST(ran.status == 0);
  BOOST_TEST(ran.field("steps") == "[50,50]");
  BOOST_TEST(contains(ran.field("mix"), R"("rows":10000,"epoch_rows":700,"times_per_epoch":0.07)"));
  BOOST_TEST(contains(ran.field("mix"), R"("epoch_rows":300,"times_per_epoch":3)"));
  BOOST_TEST(contains(ran.field("mix"), R"("times_in_job":6)"));
  BOOST_TEST(contains(run("check --format json --max-steps 25" + kMix).field("mix"),
                      R"("times_in_job":1.5)"));
  BOOST_TEST(contains(run("check" + kMix).out, "each source gives its share"));
}

BOOST_AUTO_TEST_CASE(simulate_follows_a_mix_through_a_restart) {
  const Ran ran =
      run(R"(simulate --format json --restarts '[{"after_steps":7,"world_size":3}]')" + kMix);
  BOOST_TEST(ran.status == 0);
  BOOST_TEST(ran.field("unread") == "0");
  BOOST_TEST(ran.field("repeated") == "0");
  BOOST_TEST(contains(ran.field("mix"), R"("epoch_rows":300)"));
}

BOOST_AUTO_TEST_CASE(each_entry_of_data_is_one_source) {
  const std::string data = " --data " + std::string(project_path("examples/data"));
  const Ran ran = run("check --format json --strategy exact-stream --batch-size 4" + data + data +
                      "/shard-0.parquet --mix-weights 1,1 --mix-rows 80");
  BOOST_TEST(ran.status == 0);
  BOOST_TEST(ran.json().find("mix")->as_array()->size() == 2U);
}

BOOST_AUTO_TEST_CASE(advice_keeps_the_mix) {
  const std::string advice = run("advise" + kMix + " --mix-rows 3 --batch-norm").out;
  BOOST_TEST(contains(advice, "world_size 1: each source gives its share"));
  BOOST_TEST(!contains(advice, "torch-sampler"));
}

BOOST_AUTO_TEST_CASE(bad_weights_are_refused_with_their_cause) {
  const std::string job = "check --batch-size 4 --rows 5,0 --strategy ";
  BOOST_TEST(contains(run(job + "exact-stream --mix-weights 1,-1").err, "mix_weights must be"));
  BOOST_TEST(contains(run(job + "exact-stream --mix-weights 1").err, "a weight for each source"));
  BOOST_TEST(contains(run(job + "exact-stream --mix-weights 1,1").err, "source has no rows"));
  BOOST_TEST(contains(run(job + "exact-stream --mix-rows 9").err, "needs mix_weights"));
  BOOST_TEST(contains(run(job + "webdataset --mix-weights 1,0").err, "strategy exact-stream"));
}

BOOST_AUTO_TEST_CASE(fuzz_holds_a_mix_to_its_promises_and_replays_a_planted_defect) {
  BOOST_TEST(run("fuzz --cases 300 --mix-weights 0.7,0.3,0").status == 0);
  BOOST_TEST(contains(run("fuzz --cases 20" + kMix).out, "times read in an epoch"));
  const Ran ran = run("fuzz --format json --cases 50 --mutant mix-forgets-epochs");
  const Value result = ran.json();
  const Value& failure = result.find("failures")->as_array()->at(0);
  BOOST_TEST(*failure.find("id")->as_text() == "mix-rounds");
  BOOST_TEST(shell(*failure.find("replay")->as_text()).status == 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
