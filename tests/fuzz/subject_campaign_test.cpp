// What a campaign asks of a subject, and what its corpus does afterwards.
#include "reports/messages/words.hpp"
#include "tests/support/program.hpp"

using namespace lockstep;
using namespace lockstep::test;

namespace {

/// A subject that answers each `job` with `answer`, a Python expression that may call `plan`.
std::string subject(const Scratch& folder, const std::string& answer) {
  const std::string file = folder.write(
      "wrapper.py",
      fmt::format("import json, sys\nsys.path.insert(0, 'examples')\nfrom subject import plan\n"
                  "for job in map(json.loads, sys.stdin):\n    print(json.dumps({}), flush=True)\n",
                  answer));
  return "fuzz --subject " + reports::shell_command({"python3 " + file});
}

std::string first_failure(const Ran& ran, std::string_view name) {
  const Value result = ran.json();
  const Array& failures = *result.find("failures")->as_array();
  return failures.empty() ? "(none)" : field(failures[0], name);
}

constexpr const char* kSound = "{'intervals': plan(job)}";
constexpr const char* kRankZeroReadsAll = "{'intervals': [plan(job)[0]] * job['world_size']}";

}  // namespace

BOOST_AUTO_TEST_SUITE(subject_campaign_test)

BOOST_AUTO_TEST_CASE(a_corpus_fails_the_gate_while_its_subject_is_broken) {
  const Scratch folder;
  const std::string corpus = folder.path("corpus");
  const std::string fuzz = subject(folder, kRankZeroReadsAll);
  BOOST_TEST(run(fuzz + " --cases 20 --corpus " + corpus).status == 1);
  BOOST_TEST(contains(run("gate " + corpus).out, "only with --run-commands"));
  BOOST_TEST(contains(shell("cd / && lockstep gate --run-commands " + corpus).out, "still fails"));
  BOOST_TEST(run(fuzz + " --replay " + corpus).status == 1);
  subject(folder, kSound);
  BOOST_TEST(run("gate --run-commands " + corpus).status == 0);
  BOOST_TEST(run(fuzz + " --replay " + corpus).status == 0);
  BOOST_TEST(run("gate " + corpus).status == 1);
}

BOOST_AUTO_TEST_CASE(some_cases_have_production_sizes) {
  const Scratch folder;
  const std::string wraps =
      "{'intervals': (lambda ranks: [ranks[r % 64] for r in range(len(ranks))])(plan(job))}";
  const Ran ran = run(subject(folder, wraps) + " --cases 1500 --format json");
  BOOST_TEST(contains(first_failure(ran, "scenario"), R"("world_size":65,)"));
  BOOST_TEST(contains(ran.field("drawn"), R"("world_size":[1,4096])"));
}

BOOST_AUTO_TEST_CASE(bounds_hold_while_drawing_and_shrinking) {
  const Scratch folder;
  const std::string fussy = fmt::format(
      "{} if 3 <= job['world_size'] <= 5 and 10 <= min(job['rows']) <= sum(job['rows']) <= 99 else "
      "0",
      kRankZeroReadsAll);
  const Ran ran = run(subject(folder, fussy) +
                      " --vary world_size=3..5 --vary rows=10..99 --cases 300 --format json");
  BOOST_TEST(!contains(ran.out, "subject-error"));
  BOOST_TEST(contains(first_failure(ran, "scenario"), R"({"rows":[10],"world_size":3,)"));
}

BOOST_AUTO_TEST_CASE(a_resume_is_asked_for_with_every_promise) {
  const Scratch folder;
  const Ran forgets = run(subject(folder, kSound) + " --promises --cases 200 --format json");
  BOOST_TEST(first_failure(forgets, "id") == R"("exact-resume")");
  BOOST_TEST(run("fuzz --subject 'python3 examples/subject.py' --promises --cases 1000").status ==
             0);
}

BOOST_AUTO_TEST_CASE(a_crash_says_what_went_untried) {
  const Scratch folder;
  const Ran ran = run(subject(folder, "1 / 0") + " --cases 100");
  BOOST_TEST(contains(ran.out, "99 cases went untried"));
}

BOOST_AUTO_TEST_CASE(a_ring_partitioner_is_played) {
  const Scratch folder;
  const auto ring = [&](std::string_view bound) {
    const std::string chunks = fmt::format(
        "{{'chunks': [[(lambda n, w, r: {})(job['elements'], job['world_size'], r + end) for end "
        "in (0, 1)] for r in range(job['world_size'])]}}",
        bound);
    return run(subject(folder, chunks) + " --ring --cases 200 --format json");
  };
  BOOST_TEST(ring("n * r // w").status == 0);
  const Ran truncates = ring("n // w * r");
  BOOST_TEST(first_failure(truncates, "id") == R"("ring-gap")");
  BOOST_TEST(first_failure(truncates, "scenario") ==
             R"({"world_size":2,"elements":1,"element_bytes":4})");
}

BOOST_AUTO_TEST_CASE(a_faulty_scheme_that_is_asked_about_is_found) {
  BOOST_TEST(run("fuzz --scheme truncate --cases 200").status == 1);
  BOOST_TEST(run("fuzz --signal-reset none --cases 200").status == 1);
  BOOST_TEST(run("fuzz --scheme gloo --cases 200").status == 0);
}

BOOST_AUTO_TEST_CASE(the_page_draws_the_subjects_own_plan) {
  const Scratch folder;
  const std::string flags = " --replay --rows 8 --world-size 2 --batch-size 2 --format html";
  BOOST_TEST(contains(run(subject(folder, kRankZeroReadsAll) + flags).out, "read again"));
}

BOOST_AUTO_TEST_CASE(a_junit_case_has_one_name_whether_it_passes_or_fails) {
  for (const char* scheme : {"truncate", "gloo"})
    BOOST_TEST(contains(run(fmt::format("fuzz --scheme {} --cases 50 --format junit", scheme)).out,
                        R"(name="fuzz")"));
}

BOOST_AUTO_TEST_SUITE_END()
