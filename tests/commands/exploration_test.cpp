// Global batches, measures, frontiers, gates on sweeps, partitions and their sessions.
#include "sim/base/json_writer.hpp"
#include "tests/support/program.hpp"

namespace lockstep::test {
namespace {

double measure(const Ran& ran, std::string_view name) {
  return std::stod(field(*ran.json().find("measures"), name));
}

std::string first_finding(const Ran& ran) {
  const Value result = ran.json();
  const Array& findings = *result.find("findings")->as_array();
  return findings.empty() ? "" : *findings[0].find("id")->as_text();
}

/// Two sources that take 100 s each.
std::string sessions(const std::string& more) {
  return first_finding(run(
      "simulate --format json --strategy reference --rows 400x2 --batch-size 4 --compute-ms 1000 " +
      more));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(exploration_test)

BOOST_AUTO_TEST_CASE(the_global_batch_sets_the_accumulation) {
  const std::string job =
      "check --format json --strategy exact --rows 5120 --global-batch 512 --batch-size 8 ";
  BOOST_TEST(measure(run(job + "--world-size 4"), "optimizer_steps") == 10);
  BOOST_TEST(measure(run(job + "--world-size 64"), "optimizer_steps") == 10);
  BOOST_TEST(contains(run(job + "--world-size 3").err, "not a multiple"));
  BOOST_TEST(contains(run(job + "--world-size 4 --grad-accum 2").err, "makes grad_accum 16"));

  // The tenth step is the last in either shape, unless the restart sets its own accumulation.
  const auto second_restart = [&](const std::string& shape) {
    return first_finding(run(job + R"(--world-size 4 --restarts '[{"after_steps":5,)" + shape +
                             R"(},{"after_steps":6}]')"));
  };
  BOOST_TEST(second_restart(R"("world_size":2)") == "ignored-setting");
  BOOST_TEST(second_restart(R"("world_size":2,"grad_accum":16)") == "");
  BOOST_TEST(contains(run(job + R"(--restarts '[{"after_steps":5,"world_size":3}]')").err,
                      "after restart 1"));
}

BOOST_AUTO_TEST_CASE(accumulation_begins_afresh_at_a_restart) {
  for (const std::string verb : {"check", "simulate"}) {
    const std::string job =
        verb + R"( --format json --strategy reference --batch-size 1 --pipeline \
        --grad-accum 3 --restarts '[{"after_steps":1,"grad_accum":4}]' --rows )";
    BOOST_TEST(first_finding(run(job + "15")) == "");
    BOOST_TEST(first_finding(run(job + "12")) == "ragged-microbatches");
  }
}

BOOST_AUTO_TEST_CASE(measures_follow_from_the_plan) {
  for (const std::string verb : {"check", "simulate", "plan", "advise"}) {
    const Ran ran = run(verb +
                        " --format json --strategy hf-datasets --rows 1000 --world-size 4 "
                        "--batch-size 100 --compute-ms 50 --compute-ms-per-row 2 --read-ms 1");
    BOOST_TEST(measure(ran, "optimizer_steps") == 3);
    BOOST_TEST(measure(ran, "idle_share") == 200.0 / 1200);
    BOOST_TEST(measure(ran, "read_amplification") == 4);
    BOOST_TEST(measure(ran, "time_s") == 0.65);
    BOOST_TEST(measure(ran, "rank_hours") == 0.65 * 4 / 3600);
  }
  const Ran slow_reads =
      run("check --format json --strategy torch-sampler --rows 1000 --batch-size 64 --drop-last "
          "--num-workers 3 --read-ms 1000");
  BOOST_TEST(measure(slow_reads, "time_s") == 5);
  BOOST_TEST(measure(slow_reads, "lost_share") == 0.04);
}

BOOST_AUTO_TEST_CASE(the_frontier_has_the_shapes_that_nothing_beats) {
  const Ran ran =
      run("sweep --format json --strategy exact --rows 51200 --global-batch 512 --compute-ms 20 "
          "--compute-ms-per-row 1 --vary world_size=8,16,24 --vary batch_size=16,32,64");
  BOOST_TEST(ran.status == 0);
  BOOST_TEST(ran.field("safe") == "5");
  BOOST_TEST(ran.field("skipped") == "4");
  std::string places;
  const Value result = ran.json();
  for (const Value& point : *result.find("frontier")->as_array()) places += field(point, "at");
  BOOST_TEST(places == R"({"world_size":16,"batch_size":32}{"world_size":8,"batch_size":64})");
  BOOST_TEST(
      run("sweep --strategy exact --rows 9 --global-batch 7 --batch-size 2 --vary world_size=1..3")
          .status == 2);
}

BOOST_AUTO_TEST_CASE(every_restart_names_the_steps_that_fail) {
  const std::string job =
      "sweep --format json --every-restart --strategy reference --rows 12,8 --num-workers 2 "
      "--batch-size 4 ";
  BOOST_TEST(run(job).status == 0);
  for (const char* verb : {"", "--simulate"}) {
    const Ran ran = run(job + "--checkpoint-rule first-key " + verb);
    BOOST_TEST(ran.status == 1);
    BOOST_TEST(ran.field("failing_steps") == "[[4,4]]");
  }
}

BOOST_AUTO_TEST_CASE(a_gate_fails_for_tomorrows_rows) {
  const Scratch scratch;
  const auto gate = [&](const std::string& head) {
    return run("gate " +
               scratch.write("job.toml", head + "\n[scenario]\nstrategy = 'tzrec-legacy'\nrows = "
                                                "10000\nbatch_size = 1024\nbatch_norm = true\n"));
  };
  BOOST_TEST(gate("min_rows = 10000").status == 0);
  BOOST_TEST(contains(gate("min_rows = 10001").out, "min_rows is 10,001"));
  const Ran tomorrow = gate("run = 'sweep'\nevery_row_count = true");
  BOOST_TEST(tomorrow.status == 1);
  BOOST_TEST(contains(tomorrow.out, "1 size in 1,024"));
  BOOST_TEST(gate("run = 'sweep'\nevery_row_count = true\nexpect = ['small-batch']").status == 0);
  BOOST_TEST(gate("run = 'sweep'\nvary = {world_size = [1, 2], batch_size = '8..16:8'}").status ==
             0);
  BOOST_TEST(gate("run = 'sweep'\nvary = ['batch_size=8,9']").status == 1);
  BOOST_TEST(gate("run = 'sweep'\nvary = ['faults=false,true']").status == 1);
  BOOST_TEST(gate("run = 'sweep'\nevery_restart = true\nmin_rows = 10001").status == 1);
  BOOST_TEST(contains(gate("every_restart = true").err, R"(needs run = "sweep")"));
  BOOST_TEST(gate("run = 'sweep'").status == 2);
}

BOOST_AUTO_TEST_CASE(partitions_may_be_sources) {
  const Scratch scratch;
  for (const char* name : {"t/h=0/a.jsonl", "t/h=0/b.jsonl", "t/h=1/a.jsonl"})
    scratch.write(name, "{}\n{}\n");
  const auto rows = [&](const std::string& more) {
    return field(*run("check --format json --batch-size 2 --data " + scratch.path("t") +
                      " --strategy " + more)
                      .json()
                      .find("scenario"),
                 "rows");
  };
  BOOST_TEST(rows("reference") == "[6]");
  BOOST_TEST(rows("reference --source-per folder") == "[4,2]");
  BOOST_TEST(rows("reference --source-per file") == "[2,2,2]");
  BOOST_TEST(rows("webdataset --source-per folder") == "[4,2]");
  BOOST_TEST(
      contains(run("simulate --strategy reference --batch-size 2 --source-per folder --data " +
                   scratch.path("t"))
                   .out,
               "2 sources"));
}

BOOST_AUTO_TEST_CASE(sessions_expire_unless_their_opener_renews_them) {
  BOOST_TEST(sessions("--session-ttl-s 300") == "");
  BOOST_TEST(sessions("--session-ttl-s 150") == "session-expired");
  BOOST_TEST(sessions("--session-ttl-s 60 --session-refresh-s 10") == "");
  BOOST_TEST(sessions("--session-ttl-s 60 --session-refresh-s 70") == "session-expired");

  const auto restarted = [](int after_steps, int downtime_s) {
    return sessions(fmt::format(
        R"(--session-ttl-s 60 --session-refresh-s 10 --restarts '[{{"after_steps":{},"downtime_s":{}}}]')",
        after_steps, downtime_s));
  };
  BOOST_TEST(restarted(90, 5) == "");                 // It finishes the restored session in time.
  BOOST_TEST(restarted(10, 5) == "session-expired");  // Nothing renews the restored session.
  BOOST_TEST(restarted(90, 61) == "session-expired");
  BOOST_TEST(restarted(0, 604800) == "");  // No checkpoint names a session.
}

BOOST_AUTO_TEST_CASE(advice_covers_restarts_and_sessions) {
  const Ran resumed = run(
      R"(advise --strategy torch-sampler --rows 800 --batch-size 4 --world-size 2 --restarts '[{"after_steps":4,"world_size":3}]')");
  BOOST_TEST(contains(resumed.out, "ExactBatchSampler"));
  const Ran renewed =
      run("advise --format json --strategy reference --rows 800 --batch-size 4 --session-ttl-s 10");
  BOOST_TEST(first_finding(renewed) == "session-expired");
  BOOST_TEST(renewed.field("judged_by") == R"("simulate")");
  BOOST_TEST(contains(renewed.field("options"), "session_refresh_s"));
}

BOOST_AUTO_TEST_CASE(unknown_says_what_would_answer) {
  const std::string job =
      "simulate --format json --strategy exact --rows 16384000000 --world-size 4096 --batch-size "
      "8 ";
  for (const char* more : {"", "--session-counts per-rank"}) {
    const Value result = run(job + more).json();
    BOOST_TEST(shell(*result.find("try")->as_text()).status == 0);
  }
  BOOST_TEST(
      contains(run("ring --elements 9 --world-size 5500").out, "no --budget would change that"));
}

BOOST_AUTO_TEST_CASE(a_manifest_is_held_to_its_files) {
  const Scratch scratch;
  scratch.write("d/a.jsonl", "{}\n");
  scratch.write("d/b.jsonl", "{}\n");
  const auto here = [&](const std::string& command) {
    return shell("cd " + scratch.path() + " && lockstep " + command);
  };
  here("count d --out m.csv");
  BOOST_TEST(run("count --verify " + scratch.path("m.csv")).status == 0);
  scratch.write("d/c.jsonl", "{}\n");
  BOOST_TEST(here("count --verify m.csv").status == 0);
  BOOST_TEST(contains(here("count --verify m.csv d").out, "not listed"));
  scratch.write("d/b.jsonl", "{}\n{}\n");
  BOOST_TEST(here("count --verify m.csv --format json").field("changed") ==
             R"([{"path":"d/b.jsonl","listed":1,"rows":2}])");
  BOOST_TEST(
      shell("rm " + scratch.path("d/*") + "; lockstep count --verify " + scratch.path("m.csv"))
          .status == 1);

  scratch.write("twice.csv", "name,rows\na.tar,8\n./a.tar,8\n");
  BOOST_TEST(first_finding(here(
                 "check --format json --strategy exact --batch-size 4 --manifest twice.csv")) ==
             "duplicate-file");
  BOOST_TEST(contains(run("count s3://bucket/data").err, "lockstep.count"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
