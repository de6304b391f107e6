// Verdicts that depend on the trainer and the wrapper, from both `check` and `simulate`.
#include <fmt/format.h>
#include <algorithm>
#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>
#include <string>
#include <vector>

#include "fuzz/oracles/agreement.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/program.hpp"
#include "tests/support/tables.hpp"

using namespace lockstep;
using namespace lockstep::test;

namespace {

std::vector<TableRow> real_runs() {
  std::vector<TableRow> rows = recorded("runtime/wrappers");
  std::ranges::move(recorded("runtime/trainers"), std::back_inserter(rows));
  return rows;
}

std::string checked(const std::string& keys) {
  return summary(check::check_job(job(keys)).judgement);
}

std::string outcome(const std::string& keys) {
  return std::string(name_of(simulate::simulate_job(job(keys)).outcome));
}

/// Two ranks with so many batches of four rows.
std::string pair(int first, int second) {
  return fmt::format("'strategy':'explicit','batch_size':4,'batches':[[[4,{}]],[[4,{}]]],", first,
                     second);
}

/// What the command prints, with its lines joined again.
std::string said(const std::string& command) {
  std::string text;
  for (const char letter : run(command).out) {
    if (letter != ' ' && letter != '\n') {
      text += letter;
    } else if (!text.ends_with(' ')) {
      text += ' ';
    }
  }
  return text;
}

bool says(const std::string& command, std::string_view words) {
  return said(command).find(words) != std::string::npos;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(loops_test)

BOOST_DATA_TEST_CASE(every_real_run_is_predicted, real_runs(), row) {
  const Job real(row.scenario());
  const bool completes = row["completes"] == "true";
  const Outcome simulated = simulate::simulate_job(real).outcome;
  BOOST_TEST(fuzz::gets_to_end(simulated) == completes);
  BOOST_TEST(name_of(fuzz::model_rows(real).outcome) == name_of(simulated));

  const auto is_fatal = [](const Finding& finding) {
    constexpr FindingIds kFatal{FindingId::unequal_steps, FindingId::small_batch,
                                FindingId::collective_mismatch};
    const bool only_drifts =
        finding.parting && (finding.parting->one.call.what == Activity::next_epoch ||
                            finding.parting->other.call.what == Activity::next_epoch);
    return finding.cause == Cause::never_ends ||
           (finding.severity == Severity::error && kFatal.contains(finding.id) && !only_drifts);
  };
  BOOST_TEST(std::ranges::none_of(check::check_job(real).judgement.findings, is_fatal) ==
             completes);
}

BOOST_AUTO_TEST_CASE(collectives_are_matched_across_unlike_epochs) {
  const std::string resumed =
      "'strategy':'tzrec-legacy','rows':[5],'world_size':2,'batch_size':1,'grad_accum':2,'sync':'"
      "step','epochs':2,'checkpoint':{'s0:0':4}";
  BOOST_TEST(checked(resumed).starts_with("error:unequal-steps"));
  BOOST_TEST(outcome(resumed) == "stuck");
  const std::string ends_empty =
      "'strategy':'explicit','batch_size':4,'grad_accum':3,'sync':'step','has_buffers':true,'"
      "batches_by_epoch':[[[[4,3]],[[4,5]]],[[[4,0]],[[4,0]]]]";
  BOOST_TEST(checked(ends_empty).starts_with("error:unequal-steps"));
  BOOST_TEST(outcome(ends_empty) == "stuck");
}

BOOST_AUTO_TEST_CASE(allowing_a_cause_hides_no_order_that_hangs) {
  const std::string shards =
      " --strategy webdataset --rows 1000x14,500x2 --world-size 2 --batch-size 10 --shuffle-shards "
      "--allow unequal-steps";
  BOOST_TEST(says("simulate" + shards, "UNSAFE: the job hangs"));
  BOOST_TEST(says("check" + shards, "ALLOWED: the job hangs"));
  BOOST_TEST(!says("check" + shards, "can fail"));
}

BOOST_AUTO_TEST_CASE(megatron_does_not_go_round) {
  const std::string keys = "'strategy':'megatron','rows':[1000],'world_size':2,'batch_size':10,";
  BOOST_TEST(checked(keys + "'max_steps':500").starts_with("error:loader-error"));
  BOOST_TEST(outcome(keys + "'max_steps':500") == "crashed");
  BOOST_TEST(!checked(keys + "'max_steps':500,'epochs':10").starts_with("error"));
}

BOOST_AUTO_TEST_CASE(predict_hangs_on_collectives_of_the_loop_or_the_wrapper) {
  const std::string keys = pair(8, 9) + "'mode':'predict',";
  BOOST_TEST(checked(keys + "'sync':'non-ddp'") == "error:unequal-steps");
  BOOST_TEST(checked(keys + "'wrapper':'fsdp'") == "error:unequal-steps");
  BOOST_TEST(checked(keys + "'sync_batch_norm':true") == "");
}

BOOST_AUTO_TEST_CASE(a_hang_names_the_real_collective) {
  for (const std::string verb : {"check", "simulate"}) {
    const std::string text = said(
        verb + " --strategy explicit --batch-size 4 --batches '[[[4,1]],[[4,2]]]' --sync non-ddp");
    BOOST_TEST(text.find("the loop's own collective") != std::string::npos, text);
    BOOST_TEST(text.find("rebuild") == std::string::npos, text);
  }
}

BOOST_AUTO_TEST_CASE(a_warning_foretells_the_hang_after_a_restart) {
  BOOST_TEST(
      says("check --strategy explicit --batch-size 4 --batches '[[[4,8]],[[4,9]]]' --grad-accum 4 "
           "--sync step",
           "hangs if it is restarted after optimizer step 1"));
  const std::string keys = pair(8, 9) + "'grad_accum':4,'sync':'step'";
  BOOST_TEST(outcome(keys) == "completed");
  BOOST_TEST(outcome(keys + ",'restarts':[{'after_steps':1}]") == "stuck");
}

BOOST_AUTO_TEST_CASE(accelerate_shards_a_datasets_stream) {
  const std::string shard =
      "'strategy':'accelerate','variant':'shard','world_size':2,'batch_size':4,";
  const check::CheckResult whole = check::check_job(job(shard + "'rows':[8,8,4,4]"));
  BOOST_TEST((whole.pass.fewest_batches == 2 && whole.pass.most_batches == 4));
  const check::CheckResult few = check::check_job(job(shard + "'rows':[8,8],'num_workers':2"));
  BOOST_TEST(
      (few.pass.fewest_batches == 2 && few.pass.most_batches == 2 && few.pass.rows.repeated == 0));
}

BOOST_AUTO_TEST_CASE(padding_is_trimmed_only_with_a_length) {
  const std::string keys =
      "'strategy':'accelerate','mode':'eval','coverage':'trim','rows':[9],'world_size':2,'batch_"
      "size':4";
  BOOST_TEST(checked(keys) == "warning:repeated-rows");
  BOOST_TEST(checked(keys + ",'variant':'iterable'") ==
             "error:repeated-rows warning:ignored-setting");
}

BOOST_AUTO_TEST_CASE(dispatch_filters_before_it_splits) {
  const std::string keys =
      "'strategy':'accelerate','variant':'dispatch','rows':[5000,5000],'world_size':4,'batch_size':"
      "4,";
  for (const char* filter : {"'keep_rate':0.5", "'batch_cost_size':20,'row_cost':[1,10]"}) {
    BOOST_TEST(simulate::simulate_job(job(keys + filter), {.seeds = 20}).seeds_stuck == 0);
  }
  BOOST_TEST(checked(keys + "'keep_rate':0.5") == "");
  BOOST_TEST(checked(keys + "'keep_rate':0.5,'batch_norm':true") == "?depends-on-data");
}

BOOST_AUTO_TEST_CASE(the_trainer_goes_round_until_max_steps) {
  const std::string keys = pair(4, 4) + "'trainer':'hf-trainer','max_steps':10";
  BOOST_TEST(checked(keys) == "");
  BOOST_TEST(check::check_job(job(keys)).epochs.value_or(0) == 3);
  BOOST_TEST(simulate::simulate_job(job(keys)).steps == std::vector<Count>({10, 10}));
  BOOST_TEST(checked(pair(3, 4) + "'trainer':'hf-trainer','max_steps':10") ==
             "warning:unequal-steps");
  const std::string too_short = pair(3, 3) + "'trainer':'hf-trainer','max_steps':10,'grad_accum':4";
  BOOST_TEST(checked(too_short).starts_with("error:empty-pass"));
  BOOST_TEST(outcome(too_short) == "stuck");
}

BOOST_AUTO_TEST_CASE(batches_cut_by_cost_have_no_length_to_get_wrong) {
  const Job cut =
      job("'strategy':'torch-sampler','rows':[200],'batch_size':8,'batch_cost_size':20,'row_cost':["
          "1,10]");
  BOOST_TEST(simulate::simulate_job(cut).judgement.find(FindingId::wrong_length) == nullptr);
}

BOOST_AUTO_TEST_CASE(a_shuffled_datasets_stream_regroups_equal_shards) {
  const std::string keys =
      "'strategy':'hf-datasets','rows':'1000x48','world_size':4,'batch_size':10,'shuffle_shards':"
      "true";
  BOOST_TEST(checked(keys).starts_with("error:unequal-steps"));
  BOOST_TEST(checked(keys + ",'variant':'split'") == "");
}

BOOST_AUTO_TEST_CASE(a_gather_needs_equal_batch_sizes) {
  const std::string keys =
      "'strategy':'explicit','batch_size':4,'batches':[[[4,1],[2,1]],[[4,2]]],'mode':'eval'";
  BOOST_TEST(checked(keys) == "");
  BOOST_TEST(checked(keys + ",'eval_collective':'gather'") == "error:collective-mismatch");
  BOOST_TEST(outcome(keys + ",'eval_collective':'gather'") == "stuck");
}

BOOST_AUTO_TEST_CASE(a_setting_that_the_library_lacks_is_ignored) {
  for (const char* keys :
       {"'trainer':'lightning','join':true", "'wrapper':'fsdp','join':true",
        "'trainer':'hf-trainer','flush_accum':true", "'reshard_after_forward':false"})
    BOOST_TEST(checked(pair(4, 4) + keys) == "warning:ignored-setting", keys);
}

BOOST_AUTO_TEST_CASE(advice_fits_the_trainer_and_the_wrapper) {
  const std::string uneven =
      "advise --strategy hf-datasets --rows 400,400,400,360 --world-size 2 --batch-size 4 ";
  BOOST_TEST(says(uneven, "Join("));
  for (const char* loop :
       {"--trainer lightning", "--trainer hf-trainer", "--wrapper fsdp", "--wrapper horovod"})
    BOOST_TEST(!says(uneven + loop, "Join("), loop);
  BOOST_TEST(says(uneven + "--trainer lightning", "Lightning adds the DistributedSampler"));
  BOOST_TEST(
      !says("advise --strategy tzrec-csv --rows 400,360 --world-size 2 --batch-size 4", "Join("));
  const std::string padded =
      "advise --strategy accelerate --rows 15 --world-size 2 --batch-size 4 --mode eval";
  BOOST_TEST(says(padded, "even_batches=False"));
  BOOST_TEST(!says(padded + " --eval-collective gather", "even_batches=False"));
}

BOOST_AUTO_TEST_SUITE_END()
