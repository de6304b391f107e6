// What pages say, and how large they get. browser_test opens them.
#include <fmt/core.h>

#include "reports/html/page.hpp"
#include "tests/reports/hostile.hpp"
#include "tests/support/program.hpp"

using namespace lockstep;
using namespace lockstep::reports;
using namespace lockstep::test;

namespace {

constexpr std::size_t kLargestPage = 2'000'000;

std::string page(const std::string& arguments, std::string_view input = "") {
  const Ran ran = run(arguments + " --format html", input);
  BOOST_TEST_REQUIRE(ran.out.ends_with("</html>\n"), arguments + ": " + ran.err);
  BOOST_TEST(ran.out.size() < kLargestPage, arguments);
  return ran.out;
}

bool in_order(std::string_view text, std::initializer_list<std::string_view> parts) {
  std::size_t at = 0;
  for (const std::string_view part : parts) at = text.find(part, at);
  return at != text.npos;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(html_test)

BOOST_AUTO_TEST_CASE(markup_escapes_all_but_markup) {
  const Markup inner = markup(R"(<b title="{}">{}</b>)", "\"'", std::string("<&>\x1b"));
  BOOST_TEST(markup("<p>{}{}</p>", inner, 7).html ==
             R"(<p><b title="&quot;&#39;">&lt;&amp;&gt;\x1b</b>7</p>)");
  BOOST_TEST(shortened("a\xC3\xA9z", 2) == "a...");
}

BOOST_AUTO_TEST_CASE(a_report_with_only_text_gets_a_page) {
  const Report report{.text = [] { return "FAILED: a <thing>\n\nWhy\n  because\n"; }};
  BOOST_TEST(in_order(html_page(report, "verb"),
                      {"<header class=\"unsafe\">", "A &lt;thing&gt;", "<h2>Why</h2>", "because"}));
}

BOOST_AUTO_TEST_CASE(the_extension_picks_the_format_and_the_verdict_comes_first) {
  const Scratch scratch;
  const std::string file = scratch.path("report.html");
  BOOST_TEST(run("check examples/uneven-shards.toml --out " + file).status == 1);
  BOOST_TEST(in_order(shell("cat " + file).out,
                      {"UNSAFE", "unequal-steps", "Batches by rank", "93 batches fewer",
                       "Who reads which rows", "Assumed", "checked to be safe"}));
}

BOOST_AUTO_TEST_CASE(pictures_mark_what_is_wrong) {
  const std::string sampler = "--strategy torch-sampler --rows 10 --world-size 4 --batch-size 1";
  BOOST_TEST(contains(page("check " + sampler), "2 rows read more than once in [0, 2)"));
  BOOST_TEST(
      contains(page("plan --rows 10 --batch-size 4 --drop-last"), "2 rows unread in [8, 10)"));
  BOOST_TEST(
      in_order(page(R"(simulate examples/uneven-shards.toml --restarts '[{"after_steps":9}]')"),
               {"title=\"restart 1\"", "Where it stuck", "left after 95 batches",
                "stuck in gradient-allreduce"}));
  BOOST_TEST(in_order(page("ring --elements 27 --world-size 4 --scheme truncate"),
                      {"chunk 3: [18, 24)", "ring-gap", "[24, 27)", "Rounds"}));
  BOOST_TEST(contains(page("ring --elements 8,0,8 --world-size 3"), "waits&nbsp;for&nbsp;1"));
}

BOOST_AUTO_TEST_CASE(a_shuffled_job_is_drawn_in_the_order_that_fails) {
  const std::string job =
      " --strategy webdataset --rows 8,8,4,4 --world-size 2 --batch-size 4 "
      "--shuffle-shards";
  BOOST_TEST(in_order(page("check" + job), {"UNSAFE", "Shuffled", "Who reads which rows",
                                            "s0: 8 rows", "<span>16 rows</span>"}));
  BOOST_TEST(in_order(page("simulate" + job), {"Shuffled", "stuck in gradient-allreduce"}));
}

BOOST_AUTO_TEST_CASE(count_lists_its_files) {
  BOOST_TEST(in_order(page("count examples/data"),
                      {"36,000 rows in 8 files", "shard-7.parquet", "8,000"}));
}

BOOST_AUTO_TEST_CASE(what_a_campaign_finds_has_its_command_and_picture) {
  BOOST_TEST(in_order(
      page("fuzz --strategy webdataset --find unequal-steps --cases 500"),
      {"FOUND", "<details open>", "lockstep check --strategy webdataset", "Batches by rank"}));
}

BOOST_AUTO_TEST_CASE(many_scenarios_share_a_page_with_the_failures_first) {
  const std::string safe = R"({"strategy":"exact","rows":[8],"batch_size":4})";
  BOOST_TEST(in_order(page("check -", safe + "\n{\"rowz\":1}\n" + kHostileScenario + "\n"),
                      {"1 of 3 scenarios", "bad input", "rowz", "UNSAFE", "SAFE: the ranks"}));
}

BOOST_AUTO_TEST_CASE(pages_of_many_ranks_stay_small) {
  const std::string shape =
      " --strategy webdataset --rows 999x3000,1001x1500 --world-size 1024 --num-workers 2 "
      "--batch-size 64";
  BOOST_TEST(contains(page("plan" + shape), "ranks 960-1023"));
  BOOST_TEST(contains(page("simulate" + shape), "12 of 1,024 ranks"));
  BOOST_TEST(contains(page("ring --elements 5000 --world-size 1024 --budget 100000"), "rank 1023"));
}

BOOST_AUTO_TEST_CASE(the_fullest_heat_maps_keep_every_command) {
  const std::string html = page(
      "sweep --strategy tzrec-legacy --batch-norm --vary rows=1000..1047 --vary world_size=1..40 "
      "--vary batch_size=8..47");
  BOOST_TEST(contains(html, "rows across, world_size down"));
  BOOST_TEST(html.find("Too long for this page") == html.npos);
}

BOOST_AUTO_TEST_CASE(a_failure_after_a_thousand_cases_keeps_its_picture) {
  std::string cases;
  for (int index = 0; index < 1000; ++index) {
    cases += fmt::format(R"({{"strategy":"exact","rows":[{}],"world_size":12,"batch_size":4}})"
                         "\n",
                         1000 + index);
  }
  const std::string html = page("gate -", cases + kHostileScenario + "\n");
  BOOST_TEST(in_order(html, {"1 of 1,001 cases", "only the line of", "<details open>",
                             "Batches by rank", "</details>", ">pass<"}));
  BOOST_TEST(html.find("leaves out") == html.npos);
}

BOOST_AUTO_TEST_SUITE_END()
