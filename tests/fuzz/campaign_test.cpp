#include "fuzz/campaign.hpp"

#include <filesystem>

#include "fuzz/goal.hpp"
#include "fuzz/libfuzzer/targets.hpp"
#include "fuzz/oracles/own_oracle.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/program.hpp"

using namespace lockstep;
using namespace lockstep::fuzz;
using namespace lockstep::test;

namespace {

/// The shrunk scenario, once its replay command has been seen to fail.
std::string found(const std::string& arguments) {
  const Ran ran = run("fuzz --format json --find " + arguments);
  BOOST_REQUIRE_MESSAGE(ran.status == 1, arguments);
  const Value result = ran.json();
  const Value& failure = result.find("failures")->as_array()->at(0);
  const Ran again = shell(*failure.find("replay")->as_text());
  BOOST_TEST(again.status == 1);
  BOOST_TEST(contains(again.out, "error: " + *failure.find("id")->as_text()));
  return field(failure, "scenario");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(campaign_test)

BOOST_AUTO_TEST_CASE(lockstep_keeps_its_promises_and_every_edge_is_reached) {
  const CampaignResult result = run_campaign({scenario("'strategy':'all'")}, {.cases = 6000});
  for (const Failure& failure : result.failures)
    BOOST_ERROR(failure.id << ": " << flags_of(failure.scenario));
  for (const auto& edge : result.edges) BOOST_TEST(edge.cases > 0, edge.name);
  BOOST_TEST(result.invalid < 100);
}

BOOST_AUTO_TEST_CASE(no_mutant_survives) {
  const MutantsResult result = fuzz_mutants({}, {.cases = 5000});
  BOOST_TEST(result.campaigns.size() >= 25U);
  for (const auto& [mutant, campaign] : result.campaigns) {
    BOOST_REQUIRE_MESSAGE(!campaign.failures.empty(), mutant->name << " survived");
    // The fault must be the mutant's, not the case's.
    BOOST_TEST(OwnOracle().judge(campaign.failures[0].scenario).empty(), mutant->name);
    BOOST_TEST(flags_of(campaign.failures[0].scenario).size() < 250U, mutant->name);
  }
}

BOOST_AUTO_TEST_CASE(the_planner_that_is_mutated_is_sound) {
  const Mutant control{"control", Part::planner, "", &unmutated_planner()};
  OwnOracle oracle(&control);
  const Space space{scenario("'strategy':'reference'")};
  for (int index = 0; index < 3000; ++index) {
    SeededChoices choices(7, index);
    const Scenario drawn = generate(space, choices);
    if (!oracle.judge(drawn).empty()) BOOST_FAIL(flags_of(drawn));
  }
}

BOOST_AUTO_TEST_CASE(a_loop_mutant_without_a_flaw_is_not_caught) {
  const Mutant control{
      .name = "control", .part = Part::wrapper, .loop = [](const Scenario&, Loop&) {}};
  OwnOracle oracle(&control);
  const Space space = space_of({.mutant = "no-rebuild"});
  for (std::uint64_t index = 0; index < 2000; ++index) {
    SeededChoices choices(8, index);
    const Scenario drawn = generate(space, choices);
    if (!oracle.judge(drawn).empty()) BOOST_FAIL(flags_of(drawn));
  }
}

BOOST_AUTO_TEST_CASE(the_founding_incidents_are_found_again) {
  BOOST_TEST(
      found("small-batch --strategy tzrec-legacy --batch-size 1024 --num-workers 8") ==
      R"({"strategy":"tzrec-legacy","rows":[8],"num_workers":8,"batch_size":1024,"batch_norm":true})");
  BOOST_TEST(found("unequal-steps --strategy merlin") ==
             R"({"strategy":"merlin","rows":[0,1],"world_size":2,"batch_size":1})");
  BOOST_TEST(contains(found("wrong-length --strategy nemo-tarred"), R"("batch_size":1)"));
  BOOST_TEST(found("resume-skips-rows --checkpoint-rule first-key").size() < 170U);
  BOOST_TEST(contains(found("ring-gap"), R"("elements":1,"scheme":"truncate")"));
  BOOST_TEST(contains(found("worker-skew --strategy hf-datasets"), R"("num_workers":2)"));
}

BOOST_AUTO_TEST_CASE(what_a_planner_promises_is_not_found) {
  BOOST_TEST(run("fuzz --cases 3000 --find unequal-steps").status == 0);
  BOOST_TEST(run("fuzz --cases 1000 --find resume-skips-rows --checkpoint-rule consumed").status ==
             0);
  BOOST_TEST(contains(run("fuzz --strategy nemo-tarred --variant scatter --batch-size 4").err,
                      "no case is valid: batch_size must be 1"));
}

BOOST_AUTO_TEST_CASE(threads_do_not_change_the_result) {
  const std::string campaign =
      "fuzz --format json --seed 3 --cases 700 --mutant sources-alone --threads ";
  const Ran one = run(campaign + "1");
  BOOST_TEST(one.field("cases") == "700");
  BOOST_TEST(one.json().find("failures")->as_array()->size() > 1U);
  BOOST_TEST(run(campaign + "4").out == one.out);
}

BOOST_AUTO_TEST_CASE(a_corpus_is_tried_first_and_passes_as_a_gate) {
  const Scratch folder;
  const std::string goal =
      "fuzz --find unequal-steps --strategy merlin --corpus " + folder.path("kept");
  BOOST_TEST(run(goal + " --cases 0").status == 3);
  BOOST_TEST(run(goal).status == 1);
  BOOST_TEST(run(goal + " --cases 0").status == 1);
  BOOST_TEST(run("gate --format json " + folder.path("kept")).field("passed") == "1");
}

BOOST_AUTO_TEST_CASE(a_campaign_that_is_stopped_reports_what_it_found) {
  std::atomic<bool> stop = false;
  const auto stop_later = [&](Count cases, Count) { stop = cases > 500; };
  const CampaignResult result = run_campaign(
      {.mutant = "no-trim"}, {.cases = kMaxCount, .stop = &stop, .progress = stop_later});
  BOOST_TEST(result.interrupted);
  BOOST_TEST(result.failures.at(0).id == "equal-steps");
}

BOOST_AUTO_TEST_CASE(each_libfuzzer_target_takes_its_corpus) {
  for (const FuzzTarget& target : fuzz_targets()) {
    int inputs = 0;
    for (const auto& entry : std::filesystem::directory_iterator(
             project_path("fuzz/corpus/" + std::string(target.name)))) {
      BOOST_TEST(target.run(bytes_of(entry.path())) == "", entry.path());
      ++inputs;
    }
    BOOST_TEST(inputs > 0, target.name);
  }
}

BOOST_AUTO_TEST_SUITE_END()
