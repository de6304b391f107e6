#include "sim/base/json_writer.hpp"
#include "tests/support/program.hpp"

namespace lockstep::test {
namespace {

const std::string kLegacy =
    " --strategy tzrec-legacy --rows 8200 --num-workers 8 --batch-size 1024 --batch-norm";

}  // namespace

BOOST_AUTO_TEST_SUITE(advise_verb_test)

BOOST_AUTO_TEST_CASE(options_can_be_fed_back_to_check) {
  const Ran ran = run("advise --format json" + kLegacy);
  BOOST_TEST(ran.status == 0);
  const Value advice = ran.json();
  const Array& options = *advice.find("options")->as_array();
  BOOST_TEST(options.size() > 2U);
  for (const Value& option : options) BOOST_TEST(run("check -", to_json(option)).status == 0);
}

BOOST_AUTO_TEST_CASE(options_are_in_the_words_of_the_library) {
  BOOST_TEST(contains(run("advise" + kLegacy).out, "drop_remainder: true in data_config"));
  const Ran sampler =
      run("advise --strategy torch-sampler --rows 1001 --batch-size 10 --batch-norm");
  BOOST_TEST(contains(sampler.out, "DataLoader(..., drop_last=True)"));
  const Ran moved =
      run("advise --format json --strategy hf-datasets --rows 1000,2073 --batch-size 64 "
          "--world-size 2 --drop-last --batch-norm --sync non-ddp");
  BOOST_TEST(
      contains(moved.out, "batch_size=64, sampler=DistributedSampler(dataset), drop_last=True)"));
}

BOOST_AUTO_TEST_CASE(an_unsafe_check_ends_with_checked_advice) {
  const std::string text = run("check" + kLegacy).out;
  BOOST_TEST(contains(text, "checked to be safe"));
  BOOST_TEST(contains(text, "Holds for every row count"));
  BOOST_TEST(text.find("\nTry\n") == text.npos);
}

BOOST_AUTO_TEST_CASE(the_status_tells_whether_there_is_a_way) {
  const std::string job = "advise --format json --strategy exact --batch-size 4 --batch-norm ";
  const Ran safe = run(job + "--rows 8");
  BOOST_TEST(safe.status == 0);
  BOOST_TEST(safe.field("options") == "[]");
  BOOST_TEST(run(job + "--rows 1").status == 1);
  BOOST_TEST(run(job + "--rows 8 --keep-rate 0.5").status == 3);
  BOOST_TEST(run("advise --rows 8 --batch-size 4").status == 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
