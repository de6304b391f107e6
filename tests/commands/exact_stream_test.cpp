#include "tests/support/program.hpp"

namespace lockstep::test {
namespace {

const std::string kShards =
    " --rows 1000,1000,1000,1037 --world-size 2 --num-workers 2 --batch-size 8";
const std::string kFiltered =
    " --strategy webdataset --rows 4000,4000 --world-size 2 --batch-size 8 --keep-rate 0.9";

}  // namespace

BOOST_AUTO_TEST_SUITE(exact_stream_test)

BOOST_AUTO_TEST_CASE(it_resumes_on_other_shapes_with_each_row_once) {
  const Ran ran =
      run("simulate --format json --strategy exact-stream --batch-norm" + kShards +
          R"( --restarts '[{"after_steps":7,"world_size":3},{"after_steps":5,"batch_size":5}]')");
  BOOST_TEST(ran.status == 0);
  BOOST_TEST(ran.field("unread") == "0");
  BOOST_TEST(ran.field("repeated") == "0");
}

BOOST_AUTO_TEST_CASE(advice_offers_it_for_shards_in_the_words_of_each_trainer) {
  const std::string advise = "advise --format json --strategy webdataset" + kShards;
  BOOST_TEST(
      contains(run(advise).out, "Load the shards with `ExactLoader(files, 8, num_workers=2,"));
  BOOST_TEST(contains(run(advise + " --trainer lightning").out, "in train_dataloader"));
  BOOST_TEST(contains(run(advise + " --trainer hf-trainer").out, "ExactLoaderMixin"));
  BOOST_TEST(!contains(run(advise + " --mode predict").out, "ExactLoader"));
}

BOOST_AUTO_TEST_CASE(stop_together_trades_the_hang_for_unread_rows) {
  const std::string job =
      "check --format json --strategy webdataset --world-size 2 --batch-size 10 --rows ";
  BOOST_TEST(contains(run(job + "1000,1010").out, "unequal-steps"));
  const Ran close = run(job + "1000,1010 --stop-together");
  BOOST_TEST(close.status == 0);
  BOOST_TEST(close.field("unread") == "10");
  const Ran far = run(job + "1000,3000 --stop-together");
  BOOST_TEST(far.status == 1);
  BOOST_TEST(far.field("unread") == "2000");
}

BOOST_AUTO_TEST_CASE(stop_together_keeps_filtered_ranks_in_step) {
  BOOST_TEST(contains(run("simulate --seeds 20" + kFiltered).out, "unequal-steps"));
  BOOST_TEST(run("simulate --seeds 20 --stop-together" + kFiltered).status == 0);
  BOOST_TEST(run("check --stop-together" + kFiltered).status == 0);
  const std::string strict = " --stop-together --max-unread 0" + kFiltered;
  BOOST_TEST(run("check" + strict).status == 3);
  BOOST_TEST(contains(run("simulate --seeds 20" + strict).out, "unread-rows"));
  BOOST_TEST(contains(run("advise" + kFiltered).out, "`stop_together(loader)`"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
