#include "sim/check/checker.hpp"
#include "sim/model/scenario/reading.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/program.hpp"
#include "tests/support/tables.hpp"

namespace lockstep::test {

using namespace lockstep::check;
namespace {

const std::string kResampled =
    "'strategy':'webdataset','variant':'resampled','rows':[100,100,60],'world_size':2,"
    "'batch_size':10";

std::string findings(const std::string& keys) {
  return summary(check_job(job(kResampled + ",'epoch_rows':100" + keys)).judgement);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(resampled_test)

BOOST_DATA_TEST_CASE(no_real_draw_is_worse_than_the_worst, recorded("loaders/webdataset-resampled"),
                     row) {
  const RowCounts worst = check_job(Job(row.scenario())).pass.rows;
  const Value seen = row.value();
  BOOST_TEST(*seen.find("drawn")->find("unread")->as_whole() <= worst.unread);
  BOOST_TEST(*seen.find("drawn")->find("repeated")->as_whole() <= worst.repeated);
}

BOOST_AUTO_TEST_CASE(neither_a_resume_nor_a_filter_unsettles_it) {
  const std::string simulate =
      "simulate --format json --max-steps 9 " + flags_of(scenario(kResampled));
  BOOST_TEST(run(simulate + R"( --restarts '[{"after_steps":2,"world_size":3}]')").status == 0);
  BOOST_TEST(run(simulate + " --keep-rate 0.5").field("steps") == "[9,9]");
}

BOOST_AUTO_TEST_CASE(no_report_counts_rows_that_are_random) {
  for (const char* verb : {"check", "plan", "simulate"}) {
    const Ran ran = run(
        fmt::format("{} {} --limit-batches 9 --format json", verb, flags_of(scenario(kResampled))));
    BOOST_TEST(ran.status == 0);
    BOOST_TEST(ran.field("steps") == "[9,9]");
    for (const char* name : {"unread", "repeated", "intervals"})
      BOOST_TEST(ran.field(name) == "(absent)");
    BOOST_TEST(!contains(ran.field("findings"), "\"rows\":"));
  }
}

BOOST_AUTO_TEST_CASE(nor_do_sweeps_and_advice) {
  const std::string flags = flags_of(scenario(kResampled)) + " --epoch-rows 100 --format json";
  const std::string best = run("sweep --vary num_workers=1,2 " + flags).field("best");
  BOOST_TEST(contains(best, "num_workers"));
  BOOST_TEST(!contains(best, "unread"));
  const Value advice = run("advise --declared-steps 3 " + flags).json();
  Count sampled = 0;
  for (const Value& option : *advice.find("options")->as_array()) {
    if (!contains(field(option, "scenario"), "resampled")) continue;
    BOOST_TEST(field(option, "unread") == "(absent)");
    ++sampled;
  }
  BOOST_TEST(sampled > 0);
}

BOOST_AUTO_TEST_CASE(a_sample_is_safe_unless_more_is_asked_of_it) {
  BOOST_TEST(findings("") == "warning:unread-rows warning:repeated-rows");
  BOOST_TEST(findings(",'mode':'predict'") == "error:unread-rows error:repeated-rows");
  BOOST_TEST(findings(",'max_unread':59") == "error:unread-rows warning:repeated-rows");
  BOOST_TEST(findings(",'max_unread':60") ==
             "warning:unread-rows warning:repeated-rows ?random-draws");
  BOOST_TEST(findings(",'max_unread':200") == findings(""));
}

BOOST_AUTO_TEST_CASE(it_needs_an_end) {
  BOOST_TEST(contains(input_error([] { job(kResampled); }), "never ends by itself"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
