// `--format github` and `gate --summary`.
#include "sim/base/text.hpp"
#include "tests/support/program.hpp"

namespace lockstep::test {
namespace {

constexpr std::string_view kCrashes = R"(strategy = "reference"
rows = [9]
batch_size = 4
batch_norm = true
)";

Ran run_in(const Scratch& scratch, const std::string& command) {
  return shell(fmt::format("cd {} && unset GITHUB_WORKSPACE && {}", scratch.path(""), command));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(github_test)

BOOST_AUTO_TEST_CASE(a_finding_is_on_the_line_of_its_key) {
  const Scratch scratch;
  scratch.write("jobs/a.toml", kCrashes);
  for (const std::string verb : {"check", "simulate", "gate"}) {
    const Ran ran = run_in(scratch, "lockstep " + verb + " jobs/a.toml --format github");
    BOOST_TEST(ran.status == 1);
    BOOST_TEST(
        ran.out.starts_with("::error file=jobs/a.toml,line=3,title=lockstep%3A small-batch::"),
        ran.out);
  }
  BOOST_TEST(run_in(scratch, "cd jobs && GITHUB_WORKSPACE=.. lockstep gate . --format github")
                 .out.starts_with("::error file=jobs/a.toml,line=3,"));
}

BOOST_AUTO_TEST_CASE(exactly_the_cases_that_fail_have_an_error) {
  const Scratch scratch;
  const std::string job = fmt::format("[scenario]\n{}", kCrashes);
  scratch.write("expected.toml", "expect = [\"small-batch\"]\n" + job);
  scratch.write("missing.toml", "\nexpect = [\"small-batch\", \"worker-skew\"]\n" + job);
  scratch.write("sweep.toml", "run = \"sweep\"\nevery_row_count = true\n" + job);
  scratch.write("typo.toml", job + "wold_size = 2\n");
  scratch.write("unknown.jsonl", "\n{\"rows\":[8],\"batch_size\":4}\n");
  const Ran ran = run_in(scratch, "lockstep gate . --format github | cut -d, -f1,2");
  BOOST_TEST(ran.out ==
             "::error file=missing.toml,line=2\n::error file=sweep.toml,line=2\n"
             "::error file=typo.toml,line=6\n::error file=unknown.jsonl,line=2\n");
  BOOST_TEST(run_in(scratch, "lockstep check typo.toml --format github")
                 .out.starts_with("::error file=typo.toml,line=6,"));
}

BOOST_AUTO_TEST_CASE(users_text_is_no_command_and_no_markup) {
  const Scratch scratch;
  scratch.write("a,b:100%.toml",
                fmt::format("name = \"<img>\\n\\n# x\"\nabout = \"</pre>\\n::add-mask::x\"\n"
                            "expect = [\"small-batch\", \"worker-skew\"]\n[scenario]\n{}",
                            kCrashes));
  const Ran ran = run_in(scratch, "lockstep gate . --format github --summary s.md");
  BOOST_TEST(ran.out.starts_with("::error file=a%2Cb%3A100%25.toml,line=3,"), ran.out);
  BOOST_TEST(std::ranges::count(ran.out, '\n') == 1);
  const std::string summary = bytes_of(scratch.path("s.md"));
  BOOST_TEST(contains(summary, "&lt;img&gt;"));
  BOOST_TEST(contains(summary, "&lt;/pre&gt;"));
  BOOST_TEST(!contains(summary, "\n# x"));
}

BOOST_AUTO_TEST_CASE(a_summary_replaces_no_input) {
  const Scratch scratch;
  scratch.write("a.toml", kCrashes);
  BOOST_TEST(run_in(scratch, "lockstep gate a.toml --summary a.toml").status == 2);
  BOOST_TEST(bytes_of(scratch.path("a.toml")) == kCrashes);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
