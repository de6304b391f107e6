#include "tests/support/program.hpp"

namespace lockstep::test {
namespace {

const std::string kGrid =
    "sweep --strategy tzrec-legacy --rows 37,1 --batch-norm --vary rows=1..900 "
    "--vary world_size=1..4 --vary batch_size=2..8:2";

}  // namespace

BOOST_AUTO_TEST_SUITE(sweep_verb_test)

BOOST_AUTO_TEST_CASE(every_row_count_gives_exact_odds) {
  const std::string job =
      "sweep --every-row-count --rows 8192 --num-workers 8 --batch-size 1024 --batch-norm ";
  const Ran legacy = run(job + "--strategy tzrec-legacy");
  BOOST_TEST(legacy.status == 1);
  BOOST_TEST(contains(legacy.out, "fails for 1 size in 1,024"));
  BOOST_TEST(contains(legacy.out, "unsafe at 8200 to 8207"));
  const Ran fixed = run(job + "--strategy reference --min-batch-size 2 --promises --format json");
  BOOST_TEST(fixed.status == 0);
  BOOST_TEST(fixed.field("unsafe") == "0");
  BOOST_TEST(fixed.field("row_counts") ==
             R"({"first":8192,"last":9215,"whole_period":true,"exact_odds":true})");
  const Ran shards =
      run("sweep --every-row-count --strategy merlin --rows 80,80 --world-size 2 --batch-size 8");
  BOOST_TEST(contains(shards.out, "no period, so only a last source of 80 to 95 rows"));
}

BOOST_AUTO_TEST_CASE(every_row_count_claims_no_more_than_it_covered) {
  const std::string job =
      "sweep --every-row-count --strategy reference --rows 1000 --batch-size 8 ";
  const Ran reshaped =
      run(job + R"(--batch-norm --simulate --restarts '[{"after_steps":3,"batch_size":100}]')");
  BOOST_TEST(contains(reshaped.out, "no period, so only a last source of 1,000 to 1,099 rows"));
  BOOST_TEST(contains(reshaped.out, "unsafe at 1025"));
  BOOST_TEST(contains(run(job + "--budget 1").out, "The job could not be judged for every size."));
  BOOST_TEST(run(job + "--vary world_size=1..64 --format json").field("row_counts") ==
             R"({"first":1000,"last":1511,"whole_period":true,"exact_odds":false})");
}

BOOST_AUTO_TEST_CASE(threads_change_no_byte) {
  for (const char* format : {" --format text", " --format json", " --format csv"}) {
    const Ran one = run(kGrid + format + " --threads 1");
    BOOST_TEST(one.status == 1);
    BOOST_TEST((one.out == run(kGrid + format + " --threads 5").out), format);
  }
}

BOOST_AUTO_TEST_CASE(the_first_unsafe_point_can_be_repeated) {
  BOOST_TEST(run("check -", run(kGrid + " --format json").field("first_unsafe")).status == 1);
  const std::string text = run(kGrid).out;
  BOOST_TEST(shell(text.substr(text.rfind("lockstep check"))).status == 1);
}

BOOST_AUTO_TEST_CASE(csv_has_a_row_for_each_point_and_no_formula) {
  const Ran ran =
      run("sweep --strategy reference --rows 9 --batch-norm --vary 'sources==1+1' "
          "--vary batch_size=3,4 --format csv");
  BOOST_TEST(ran.out ==
             "sources,batch_size,verdict,errors,unread,repeated,fewest_steps,most_steps,reason\n"
             "'=1+1,3,safe,,0,0,3,3,\n"
             "'=1+1,4,unsafe,small-batch,0,0,3,3,\n");
}

BOOST_AUTO_TEST_CASE(invalid_points_are_counted_and_explained) {
  const Ran ran =
      run("sweep --strategy mosaic-streaming --rows 960 --batch-size 4 --num-nodes 2 "
          "--vary world_size=1..5 --format json");
  BOOST_TEST(ran.status == 2);
  BOOST_TEST(ran.field("safe") + ran.field("invalid") == "23");
  BOOST_TEST(contains(ran.field("invalid_reasons"), R"("points":3,"at":{"world_size":1})"));
  BOOST_TEST(contains(ran.err, "must divide world_size"));
}

BOOST_AUTO_TEST_CASE(simulated_points_find_what_only_a_run_can) {
  const std::string grid =
      R"(sweep --simulate --promises --strategy reference --rows 120,80 --batch-size 4 )"
      R"(--num-workers 2 --restarts '[{"after_steps":3}]' --vary world_size=1..4 --format json )";
  BOOST_TEST(run(grid + "--vary checkpoint_rule=consumed").status == 0);
  BOOST_TEST(run(grid + "--vary checkpoint_rule=consumed,fetched").field("counts") ==
             R"({"resume-skips-rows":4,"unread-rows":4})");
}

BOOST_AUTO_TEST_CASE(rings_are_swept) {
  const Ran ran =
      run("sweep --ring --world-size 4 --vary elements=16..31 "
          "--vary scheme=balanced,truncate --format json");
  BOOST_TEST(ran.field("counts") == R"({"ring-gap":12,"ring-wrong-sum":12})");
}

BOOST_AUTO_TEST_CASE(data_is_grouped_as_the_loader_would) {
  const std::string job =
      "sweep --data examples/data --batch-size 4 --format json --deny "
      "small-batch --batch-norm --vary rows=1 --strategy ";
  BOOST_TEST(contains(run(job + "reference").field("first_unsafe"), R"("rows":[1])"));
  const Ran varied =
      run("sweep --strategy merlin --batch-size 4 --world-size 2 --format csv "
          "--vary data=examples/data/shard-0.parquet");
  BOOST_TEST(contains(varied.out, "shard-0.parquet,unsafe,loader-error"));
}

BOOST_AUTO_TEST_CASE(bad_input_names_its_cause) {
  for (const auto& [flags, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"", "nothing is varied"},
           {"--vary world_size", "KEY=VALUES"},
           {"--vary wrld_size=1", "world_size"},
           {"--vary world_size=4..1", "empty"},
           {"--vary world_size=1..4:0", "step"},
           {"--vary world_size=1,,2", "missing"},
           {"--vary world_size=1..9999999", "1048576"},
           {"--vary strategy=exakt", "exact"},
           {"--vary mode=train --vary mode=eval", "twice"},
           {"--vary rows=1..9999999999 --vary seed=1..9999999999", "limit"},
           {"--vary rows=1,[2,3]", "not both"},
           {"--vary tile=1,2", "--ring"},
           {"--vary rows=1 --every-row-count", "--every-row-count"},
           {"--vary rows=1 --threads 0", "--threads"}}) {
    const Ran ran = run("sweep --strategy exact --rows 9 --batch-size 2 " + flags);
    BOOST_TEST(ran.status == 2, flags);
    BOOST_TEST(ran.out == "");
    BOOST_TEST(contains(ran.err, cause));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
