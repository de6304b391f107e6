// `lockstep explain` as a user runs it.
#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "tests/reports/hostile.hpp"
#include "tests/support/dead_jobs.hpp"
#include "tests/support/program.hpp"

using namespace lockstep;
using namespace lockstep::test;

namespace {

using enum LastState::Does;

const std::string kHang = log_of(all_wait_but(4, {{2, idles}}));

std::string suspects_of(const std::string& command, std::string_view input = "") {
  return shell(command + " --format json", input).field("suspects");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(explain_test)

BOOST_AUTO_TEST_CASE(the_status_tells_a_cause_from_a_doubt_and_from_no_failure) {
  const Ran hung = run("explain -", kHang);
  BOOST_TEST(hung.status == 1);
  BOOST_TEST(
      contains(hung.out, "UNSAFE: 3 ranks waited for rank 2, which never entered all-reduce 9\n"));
  BOOST_TEST(contains(hung.out, "in all-reduce 9 of 640 elements, for 600 s  stdin:1\n"));
  BOOST_TEST(contains(hung.out, "lockstep run train.py"));
  const Ran all_there = run("explain - --world-size 4", log_of(all_wait_but(4, {})));
  BOOST_TEST(all_there.status == 3);
  BOOST_TEST(contains(all_there.out, "points away from the"));
  BOOST_TEST(run("explain -", "step 1 loss 0.5\n").status == 0);
}

BOOST_AUTO_TEST_CASE(json_cites_the_file_the_line_and_the_code) {
  const Ran ran = run("explain - --world-size 4 --format json", log_of({{1, raises}, {0}}));
  BOOST_TEST(ran.field("suspects") == "[1]");
  BOOST_TEST(ran.field("unobserved") == "[2,3]");
  BOOST_TEST(contains(ran.field("findings"), R"("id":"rank-error")"));
  BOOST_TEST(
      contains(ran.field("findings"),
               R"("file":"-","line":4,"sites":[{"ranks":[1],"file":"/job/train.py","line":40)"));
}

BOOST_AUTO_TEST_CASE(folders_globs_pipes_and_compressed_files_are_read) {
  const Scratch folder;
  const std::string log = folder.write("logs/job.log", kHang);
  folder.write("logs/model.pt", std::string("PK\0\0weights", 11));
  folder.write("logs/train.py", log_of({{0, raises}}));
  BOOST_TEST(suspects_of("lockstep explain " + folder.path()) == "[2]");
  BOOST_TEST(suspects_of(fmt::format("lockstep explain '{}'", folder.path("**/*.log"))) == "[2]");
  BOOST_TEST(suspects_of(fmt::format("gzip <{} | lockstep explain -", log)) == "[2]");
  BOOST_TEST(suspects_of(fmt::format("cat {} | lockstep explain /dev/stdin", log)) == "[2]");
  BOOST_TEST(suspects_of(fmt::format("iconv -t UTF-16 {} | lockstep explain -", log)) == "[2]");
  BOOST_TEST(suspects_of("lockstep explain " +
                         folder.write("holes.log", std::string(9000, '\0') + kHang)) == "[2]");
  BOOST_TEST(suspects_of(fmt::format("gzip {0} && lockstep explain {0}.gz", log)) == "[2]");
}

BOOST_AUTO_TEST_CASE(a_damaged_file_is_named_and_the_rest_counts) {
  const Scratch folder;
  folder.write("trace_0", pickled(dump_of({0}, 4)).substr(0, 99));
  folder.write("well.log", "step 1\n");
  BOOST_TEST(run("explain " + folder.path()).status == 3);
  folder.write("job.log", kHang);
  const Ran ran = run("explain " + folder.path());
  BOOST_TEST(ran.status == 1);
  BOOST_TEST(contains(ran.out, "trace_0: the pickle is cut short"));
}

BOOST_AUTO_TEST_CASE(bad_input_is_refused_by_its_cause) {
  const Scratch folder;
  const std::string log = folder.write("job.log", kHang);
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "needs the job's logs"},
           {folder.write("empty.log", ""), "the input is empty"},
           {"no-such.log", "no-such.log: No such file"},
           {"'no-such-*.log'", "no log or dump there"},
           {log + " --world-size 2", "the input shows 4 ranks"},
           {folder.write("trace.pkl", pickled(dump_of({0}, 1))), "only its name can tell"},
           {fmt::format("{0} --out {0}", log), "job.log"}}) {
    const Ran ran = run("explain " + arguments);
    BOOST_TEST(ran.status == 2);
    BOOST_TEST(contains(ran.err, cause));
  }
  BOOST_TEST(bytes_of(log) == kHang);
}

BOOST_AUTO_TEST_CASE(a_scenario_is_held_against_the_hang) {
  const auto agreement = [](const std::string& rows, const std::string& log) {
    const Ran ran =
        run("explain - --strategy webdataset --batch-size 4 --format json --rows " + rows, log);
    return field(*ran.json().find("prediction"), "agreement");
  };
  BOOST_TEST(agreement("40,40,32,40", kHang) == R"("same-ranks")");
  BOOST_TEST(agreement("40,32,40,40", kHang) == R"("other-ranks")");
  BOOST_TEST(agreement("40,40,40,40", kHang) == R"("no-hang")");
  BOOST_TEST(agreement("40,40,32,40", log_of(all_wait_but(4, {{2, raises}}))) ==
             R"("other-ranks")");
  BOOST_TEST(agreement("40,32,40,40", log_of(all_wait_but(4, {}))) == R"("no-ranks")");
  const Ran ran = run("explain examples/logs examples/uneven-shards.toml");
  BOOST_TEST(contains(ran.out, "on these very ranks"));
  BOOST_TEST(contains(ran.out, "Changes that were checked to be safe"));
}

BOOST_AUTO_TEST_CASE(log_text_stays_text_in_every_format) {
  std::string log = log_of({{1, raises}, {0}});
  log = replaced(log, "one row is too few",
                 "\x1B[2J\x1B]0;x\a\x07\xC2\x9B" + kHostileName + "%0A::error::");
  log = replaced(log, "/job/train.py", "-$(echo x)<hostile>.py");
  for (const std::string format : {"text", "json", "html", "junit", "csv", "github"}) {
    const Ran ran = run("explain - --format " + format, log);
    BOOST_TEST(ran.status == 1);
    BOOST_TEST(ran.out.find_first_of("\x1B\x07") == std::string::npos, format);
    BOOST_TEST(contains(ran.out, "ValueError"));
    if (format == "html" || format == "junit") BOOST_TEST(!contains(ran.out, "<hostile>"));
    if (format == "github") BOOST_TEST(std::ranges::count(ran.out, '\n') == 1);
    if (format == "text") BOOST_TEST(contains(ran.out, "lockstep run './-$(echo x)<hostile>.py'"));
  }
}

BOOST_AUTO_TEST_CASE(the_page_draws_an_arrow_for_each_wait) {
  const std::string page = run("explain - --format html", kHang).out;
  BOOST_TEST(contains(page, "Rank 2: suspect"));
  BOOST_TEST(page.find("class=\"wait\"") == page.rfind("class=\"wait\""));
  BOOST_TEST(contains(page, "class=\"wait\""));
}

BOOST_AUTO_TEST_SUITE_END()
