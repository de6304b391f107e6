// A verdict of safe, or a gate that passes, has been earned under default settings.
#include "sim/base/text.hpp"
#include "tests/support/program.hpp"

using namespace lockstep;
using namespace lockstep::test;

namespace {

constexpr std::string_view kPassing = "strategy = 'exact'\nrows = [8]\nbatch_size = 4\n";

/// The flags of each hint in a text report.
std::vector<std::string> hints_in(const std::string& report) {
  std::vector<std::string> hints;
  for (const std::string_view line : split(report, '\n')) {
    if (line.starts_with("  - --")) hints.emplace_back(line.substr(4, line.find(": ") - 4));
  }
  return hints;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(earned_verdicts_test)

BOOST_AUTO_TEST_CASE(the_allowance_of_one_optimizer_step_stops_at_a_quarter) {
  const Ran twice =
      run("check --format json --strategy torch-iterable --variant unsharded --rows 1000 "
          "--world-size 2 --batch-size 32 --grad-accum 16");
  BOOST_TEST(twice.status == 1);
  BOOST_TEST(twice.field("repeated") == "1000");
  const std::string sampler =
      "check --strategy torch-sampler --world-size 8 --batch-size 64 --drop-last --rows ";
  BOOST_TEST(contains(run(sampler + "1000").out, "over the allowance of 250\n  rows"));
  BOOST_TEST(run(sampler + "2024").status == 0);
}

BOOST_AUTO_TEST_CASE(a_gate_follows_links_and_names_what_it_does_not_read) {
  const Scratch folder;
  folder.write("g/good.toml", kPassing);
  folder.write("g/job.yaml", "rows: 8\n");
  const std::string gate = "gate " + folder.path("g");
  BOOST_TEST(contains(run(gate).out, "job.yaml"));
  BOOST_TEST(contains(run(gate + " --format json").field("not_read"), "job.yaml"));

  folder.write("elsewhere/bad.toml", "strategy = 'exact'\nrows = [0]\nbatch_size = 4\n");
  std::filesystem::create_directory_symlink(folder.path("elsewhere"), folder.path("g/team"));
  BOOST_TEST(run(gate).status == 1);

  shell("mkfifo " + folder.path("g/pipe.toml"));
  const Ran blocked = shell("timeout 60 lockstep " + gate);
  BOOST_TEST(blocked.status == 2);
  BOOST_TEST(contains(blocked.err + blocked.out, "pipe.toml"));
}

BOOST_AUTO_TEST_CASE(an_expected_warning_excuses_no_error) {
  const Scratch folder;
  const std::string head =
      "expect = ['unread-rows']\n[scenario]\nstrategy = 'nemo-tarred'\nworld_size = 2\n"
      "batch_size = 1\n";
  const std::string inline_rows = folder.write("a.toml", head + "rows = ['1000x127']\n");
  BOOST_TEST(run("gate " + inline_rows).status == 0);
  BOOST_TEST(run("gate --world-size 64 " + inline_rows).status == 1);

  folder.write("m.csv", "name,rows\na,1000\nb,1000\nc,1000\n");
  const std::string new_data = head + "manifest = 'm.csv'\n";
  BOOST_TEST(run("gate " + folder.write("b.toml", new_data)).status == 1);
  BOOST_TEST(run("gate " + folder.write("c.toml", "expect_errors = ['unread-rows']\n" + new_data))
                 .status == 0);
}

BOOST_AUTO_TEST_CASE(a_race_is_played_with_many_seeds) {
  const std::string job =
      "simulate --format json --strategy reference --rows 64,64 --world-size 2 --num-workers 2 "
      "--batch-size 4 --session-counts per-worker --session-rate 5 --read-ms 600 --session-retries "
      "0";
  const Ran ran = run(job);
  BOOST_TEST(ran.status == 1);
  BOOST_TEST(ran.field("seeds") == "100");
  BOOST_TEST(*ran.json().find("seeds_failed")->as_whole() < 50);
}

BOOST_AUTO_TEST_CASE(every_hint_makes_the_job_safe) {
  for (const std::string job : {
           "simulate --strategy hf-datasets --rows 600x4,250x4,150x4 --world-size 4 --batch-size "
           "4096 --batch-cost-size 4096 --row-cost 1,2048 --seeds 50",
           "simulate --strategy reference --rows 12,8 --num-workers 2 --batch-size 4 "
           "--checkpoint-rule first-key --restarts '[{\"after_steps\":4}]'",
           "ring --elements 10 --world-size 4 --scheme truncate",
       }) {
    const std::vector<std::string> hints = hints_in(run(job).out);
    BOOST_TEST(!hints.empty(), job);
    const std::string verb = job.substr(0, job.find(' '));
    const std::string result = run(job + " --format json").out;
    for (const std::string& hint : hints)
      BOOST_TEST(run(fmt::format("{} - {}", verb, hint), result).status == 0, hint);
  }
}

BOOST_AUTO_TEST_CASE(a_campaign_that_is_stopped_did_not_finish) {
  BOOST_TEST(shell("timeout --preserve-status 2 lockstep fuzz --seconds 600").status == 3);
}

BOOST_AUTO_TEST_CASE(a_hang_that_is_allowed_is_not_called_safe) {
  const std::string hang =
      " --strategy webdataset --rows 8,4 --world-size 2 --batch-size 4 --allow unequal-steps";
  for (const std::string& job :
       {"check" + hang, "simulate" + hang + " --allow collective-timeout"}) {
    const Ran ran = run(job);
    BOOST_TEST(ran.status == 0);
    BOOST_TEST(ran.out.starts_with("ALLOWED: the job hangs"), ran.out);
  }
}

BOOST_AUTO_TEST_CASE(nor_is_a_ring_that_is_stuck) {
  const Ran ran =
      run("ring --elements 8,900 --world-size 2 --scheme nccl --allow "
          "ring-size-mismatch,ring-wrong-sum");
  BOOST_TEST(ran.status == 0);
  BOOST_TEST(ran.out.starts_with("ALLOWED: "), ran.out);
}

BOOST_AUTO_TEST_CASE(a_restart_past_the_end_is_a_warning) {
  const Ran ran =
      run(R"(simulate --strategy exact --rows 8 --batch-size 4 --restarts '[{"after_steps":9}]')");
  BOOST_TEST(contains(ran.out, "warning: ignored-setting"));
  BOOST_TEST(contains(ran.out, "restart"));
}

BOOST_AUTO_TEST_SUITE_END()
