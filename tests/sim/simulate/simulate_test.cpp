#include "sim/simulate/simulate.hpp"

#include <map>
#include <set>

#include "sim/base/json.hpp"
#include "sim/base/text_file.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/program.hpp"
#include "tests/support/tables.hpp"

using namespace lockstep;
using namespace lockstep::simulate;
using namespace lockstep::test;

namespace {

using Rows = std::vector<SourceRows>;

SimulationResult simulated(const std::string& keys, Count seeds = 1) {
  return simulate_job(job(keys), {.seeds = seeds});
}

Rows rows_of(const SimulationResult& result, FindingId id) {
  const Finding* finding = result.judgement.find(id);
  return finding != nullptr ? finding->intervals : Rows{};
}

Rows skipped(const std::string& keys) {
  return rows_of(simulated(keys), FindingId::resume_skips_rows);
}

constexpr const char* kSessions =
    "'strategy':'reference','rows':['256x90'],'world_size':16,'num_workers':8,'batch_size':32,";

}  // namespace

BOOST_AUTO_TEST_SUITE(simulate_test)

BOOST_DATA_TEST_CASE(every_real_run_is_predicted_under_any_seed, recorded("runtime/loops"), row) {
  for (const Count seed : {0, 7}) {
    Scenario keys = row.scenario();
    keys.seed = seed;
    BOOST_TEST(field(answer("simulate", keys), "outcome") == row["outcome"]);
  }
}

BOOST_AUTO_TEST_CASE(a_stuck_job_says_who_waits_for_whom) {
  const std::string uneven =
      "'strategy':'explicit','batch_size':4,'batches':[[[4,3]],[[4,4]],[[4,4]]],";
  const SimulationResult left = simulated(uneven + "'timeout_s':30");
  BOOST_TEST(summary(left.judgement) == "error:collective-timeout error:unequal-steps");
  BOOST_REQUIRE(left.waits.size() == 1U);
  const Wait& wait = left.waits[0];
  BOOST_TEST((wait.in == Activity::gradients && wait.step == 4 && wait.ranks.size() == 2 &&
              wait.missing.front() == 0));
  BOOST_TEST(left.time == wait.since + 30 * kTicksPerSecond);
  BOOST_TEST(summary(simulated(uneven + "'epoch_end':'barrier'").judgement) ==
             "error:collective-mismatch error:unequal-steps");
  BOOST_TEST(summary(simulated(uneven + "'epochs':2,'max_steps':5").judgement) ==
             "error:unequal-steps error:epoch-drift");
}

BOOST_AUTO_TEST_CASE(requests_are_counted_by_who_fetches) {
  const auto requests = [](const std::string& keys) {
    return simulated(kSessions + keys).count_requests;
  };
  BOOST_TEST(requests("'session_counts':'per-worker'") == 11520);
  BOOST_TEST(requests("'session_counts':'per-worker','epochs':2") == 23040);
  BOOST_TEST(requests("'session_counts':'per-rank','epochs':2") == 1440);
  BOOST_TEST(requests("'session_counts':'rank0','epochs':2") == 90);
}

BOOST_AUTO_TEST_CASE(sessions_throttle_time_out_and_fail) {
  const auto found = [](const std::string& keys) {
    return summary(simulated(kSessions + keys).judgement);
  };
  BOOST_TEST(found("'session_counts':'per-worker','session_rate':2000") ==
             "error:session-throttled");
  BOOST_TEST(found("'session_counts':'per-worker','session_rate':2000,'session_retries':8") == "");
  BOOST_TEST(found("'session_counts':'per-rank','session_rate':2000") == "");
  BOOST_TEST(found("'session_counts':'rank0','session_ready_s':700") == "error:collective-timeout");
  BOOST_TEST(found("'session_counts':'per-rank','session_ready_s':700") == "");
  BOOST_TEST(found("'session_counts':'rank0','session_fails':3") == "error:session-failed");
  // The sessions are restored, so the wait for them is not repeated.
  const Tick time =
      simulated(
          kSessions +
          std::string(
              "'session_counts':'per-rank','session_ready_s':700,'restarts':[{'after_steps':5}]"))
          .time;
  BOOST_TEST((time > 700 * kTicksPerSecond && time < 720 * kTicksPerSecond));
}

BOOST_AUTO_TEST_CASE(the_ledger_names_the_rows_that_each_rule_loses) {
  const std::string two_tables =
      "'rows':[12,8],'num_workers':2,'batch_size':4,'restarts':[{'after_steps':4}],'strategy':'"
      "reference',";
  BOOST_TEST((skipped(two_tables + "'checkpoint_rule':'first-key'") == Rows{{1, 0, 4}}));
  BOOST_TEST(simulated(two_tables + "'checkpoint_rule':'first-key'").unread == 4);
  BOOST_TEST(summary(simulated(two_tables + "'checkpoint_rule':'consumed'").judgement) == "");
  BOOST_TEST(simulated("'strategy':'tzrec-legacy','rows':[15,8],'num_workers':2,'batch_size':4,'"
                       "restarts':[{'after_steps':4}]")
                 .unread == 4);

  const std::string namesakes =
      "'strategy':'reference','rows':[8,8],'sources':['a','a'],'batch_size':4,'restarts':[{'after_"
      "steps':2}]";
  BOOST_TEST((skipped(namesakes + ",'checkpoint_rule':'by-name'") == Rows{{1, 0, 8}}));
  BOOST_TEST(skipped(namesakes).empty());

  const std::string counted = "'strategy':'accelerate','rows':[16],'batch_size':4,";
  BOOST_TEST(
      (skipped(counted + "'restarts':[{'after_steps':1,'world_size':2}]") == Rows{{0, 4, 8}}));
  const SimulationResult shrunk =
      simulated(counted + "'world_size':2,'restarts':[{'after_steps':1,'world_size':1}]");
  BOOST_TEST((rows_of(shrunk, FindingId::resume_repeats_rows) == Rows{{0, 4, 8}}));
  BOOST_TEST(shrunk.repeated == 4);
}

BOOST_AUTO_TEST_CASE(steps_after_the_last_checkpoint_are_rolled_back) {
  const SimulationResult result = simulated(
      "'strategy':'reference','rows':[16],'batch_size':4,'epochs':3,'checkpoint_every':3,'restarts'"
      ":[{'after_steps':5}]");
  BOOST_TEST(result.restarts.at(0).resumed_from == 3);
  BOOST_TEST(result.steps == std::vector<Count>{12});
  BOOST_TEST(summary(result.judgement) == "");
}

BOOST_AUTO_TEST_CASE(prefetch_loses_what_was_measured) {
  const std::vector<std::array<Count, 3>> measured{{0, 2, 0},  {1, 1, 8},  {1, 2, 16}, {2, 2, 32},
                                                   {2, 4, 64}, {3, 2, 48}, {4, 2, 64}, {4, 4, 128}};
  for (const char* strategy : {"torch-iterable", "torch-sampler", "reference", "exact"}) {
    const auto lost = [&](Count workers, Count prefetch, Count steps) {
      const SimulationResult result = simulated(
          fmt::format("'strategy':'{}','rows':[480],'batch_size':8,'num_workers':{},'prefetch':{},'"
                      "checkpoint_rule':'fetched','restarts':[{{'after_steps':{}}}]",
                      strategy, workers, prefetch, steps));
      BOOST_TEST(result.repeated == 0);
      return result.unread;
    };
    for (const auto& [workers, prefetch, rows] : measured)
      BOOST_TEST(lost(workers, prefetch, 5) == rows, strategy);
    BOOST_TEST(lost(4, 4, 57) == 24, strategy);
  }
}

BOOST_AUTO_TEST_CASE(a_shuffle_buffer_loses_what_it_holds) {
  const std::string keys =
      "'strategy':'reference','batch_size':4,'shuffle_buffer':3,'restarts':[{'after_steps':1}],";
  std::set<Count> losses;
  for (int seed = 0; seed < 30; ++seed)
    losses.insert(simulated(fmt::format("{}'rows':[12],'seed':{}", keys, seed)).unread);
  BOOST_TEST((losses == std::set<Count>{0, 4, 8}));
  BOOST_TEST(simulated(keys + "'rows':[400],'checkpoint_rule':'fetched','num_workers':0").unread ==
             12);
}

BOOST_AUTO_TEST_CASE(steps_that_depend_on_the_data_are_never_safe) {
  const std::string keys = "'strategy':'reference','rows':[400],'batch_size':50,";
  const SimulationResult costly =
      simulated(keys + "'world_size':2,'batch_cost_size':100,'row_cost':[1,40]", 40);
  BOOST_TEST(
      (costly.outcome == Outcome::stuck && costly.seeds_stuck > 10 && costly.seeds_stuck < 40));
  BOOST_TEST(simulated(keys + "'world_size':2,'batch_cost_size':100,'row_cost':[25,25]").steps ==
             (std::vector<Count>{50, 50}));
  const SimulationResult filtered = simulated(keys + "'keep_rate':0.3", 10);
  BOOST_TEST((filtered.judgement.verdict() == Verdict::unknown && filtered.seeds_failed == 0));
  BOOST_TEST((filtered.unread == 0 && filtered.steps == std::vector<Count>{3}));
}

BOOST_AUTO_TEST_CASE(an_endless_stream_has_no_last_batch) {
  const SimulationResult result = simulated(
      "'strategy':'reference','rows':[9],'batch_size':4,'batch_norm':true,'drop_last':true,'"
      "endless':true,'max_steps':10,'restarts':[{'after_steps':6}]");
  BOOST_TEST(summary(result.judgement) == "warning:ignored-setting");
  BOOST_TEST(result.steps == std::vector<Count>{10});
}

BOOST_AUTO_TEST_CASE(rows_that_max_steps_cuts_off_are_not_unread) {
  const SimulationResult result =
      simulated("'strategy':'torch-sampler','rows':[1000],'batch_size':4,'max_steps':10");
  BOOST_TEST((result.unread == 0 && result.judgement.findings.empty()));
}

BOOST_AUTO_TEST_CASE(past_the_budget_the_answer_is_unknown) {
  const std::string keys = "'strategy':'reference','batch_size':1,'rows':[1000000000000000]";
  BOOST_TEST(summary(simulated(keys).judgement) == "?over-budget");
  BOOST_TEST((simulated(keys + ",'batch_norm':true").outcome == Outcome::crashed));
  BOOST_TEST(summary(simulated(keys + ",'declared_steps':1").judgement) ==
             "error:wrong-length ?over-budget");
}

BOOST_AUTO_TEST_CASE(a_seed_gives_the_same_events_under_every_compiler) {
  const std::string job =
      "simulate --format json --strategy reference --rows 500,300 --world-size 3 --num-workers 2 "
      "--batch-size 8 --faults "
      "--session-counts per-worker --session-rate 5 --session-retries 9 --keep-rate 0.9 --join "
      "--seed ";
  BOOST_TEST(run(job + "1").field("hash") == R"("1cc6449d948b1f44")");
  BOOST_TEST(run(job + "2").field("hash") != run(job + "1").field("hash"));
}

BOOST_AUTO_TEST_CASE(the_trace_has_a_track_for_each_rank_and_worker) {
  const Scratch folder;
  const std::string path = folder.path("trace.json");
  BOOST_TEST(run("simulate --strategy hf-datasets --rows 8,8,8,16 --world-size 2 --num-workers 2 "
                 "--batch-size 4 --trace " +
                 path)
                 .status == 1);
  const Value trace = parse_json(read_text_file(path), path);
  std::map<std::string, Count> named;
  for (const Value& event : *trace.find("traceEvents")->as_array())
    ++named[*event.find("name")->as_text()];
  BOOST_TEST(named["process_name"] == 2);
  BOOST_TEST(named["thread_name"] == 6);
  BOOST_TEST(named["compute"] == 9);
  BOOST_TEST(named["STUCK in gradient-allreduce"] == 1);
}

BOOST_AUTO_TEST_SUITE_END()
