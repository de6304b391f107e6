// Each rule of docs/reference/findings.md, at its edge.
#include "fuzz/oracles/row_model.hpp"
#include "sim/check/checker.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/program.hpp"
#include "tests/support/tables.hpp"

using namespace lockstep;
using namespace lockstep::check;
using namespace lockstep::fuzz;
using namespace lockstep::test;

namespace {

std::string found(const std::string& keys) { return summary(check_job(job(keys)).judgement); }

/// Two ranks with so many batches of four rows.
std::string pair(int first, int second, const std::string& keys) {
  return found(fmt::format("'strategy':'explicit','batch_size':4,'batches':[[[4,{}]],[[4,{}]]],{}",
                           first, second, keys));
}

/// Two ranks that read `reads` of `rows` rows, in one batch each.
std::string reading(Count reads, Count rows, const std::string& keys) {
  return found(fmt::format(
      "'strategy':'explicit','batch_size':10,'rows':[{}],'batches':[[[{},1]],[[{},1]]],{}", rows,
      reads / 2, reads - reads / 2, keys));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(findings_test)

BOOST_AUTO_TEST_CASE(unequal_steps_are_an_error_where_collectives_differ) {
  BOOST_TEST(pair(3, 4, "'mode':'train'") == "error:unequal-steps");
  BOOST_TEST(pair(3, 4, "'mode':'predict'") == "");
  BOOST_TEST(pair(3, 4, "'join':true") == "warning:unequal-steps");
  BOOST_TEST(pair(3, 4, "'join':true,'sync':'non-ddp'") == "error:unequal-steps");
  BOOST_TEST(pair(3, 4, "'join':true,'mode':'eval'") ==
             "error:unequal-steps warning:ignored-setting");
  BOOST_TEST(pair(4, 8, "'join':true,'grad_accum':4") ==
             "warning:unequal-steps ?join-with-accumulation");
  BOOST_TEST(pair(3, 4, "'max_steps':3") == "warning:unread-rows");

  BOOST_TEST(pair(3, 4, "'join':true,'max_steps':4,'epochs':2") == "error:unequal-steps");
  BOOST_TEST(pair(3, 4, "'mode':'predict','max_steps':4,'epoch_end':'barrier'") ==
             "error:unequal-steps");

  const std::string no_sync = "'sync':'step','grad_accum':4";
  const std::string hidden = "warning:unequal-steps warning:accum-leftover";
  BOOST_TEST(pair(8, 9, no_sync) == hidden);
  BOOST_TEST(pair(4, 5, no_sync + ",'epochs':2") == hidden);
  BOOST_TEST(pair(4, 5, no_sync).starts_with("error:unequal-steps"));
  BOOST_TEST(pair(8, 9, no_sync + ",'batch_norm':true").starts_with("error:unequal-steps"));
  BOOST_TEST(pair(7, 8, no_sync + ",'flush_accum':true") == "warning:unequal-steps");
}

BOOST_DATA_TEST_CASE(check_and_the_model_match_every_real_run, recorded("runtime/loops"), row) {
  const Job real(row.scenario());
  const std::string outcome = *row.value().find("outcome")->as_text();
  BOOST_TEST(name_of(model_rows(real).outcome) == outcome);
  const FindingIds fatal = check_job(real).judgement.errors() &
                           FindingIds{FindingId::unequal_steps, FindingId::small_batch};
  BOOST_TEST(fatal.empty() == (outcome == "completed"));
}

BOOST_AUTO_TEST_CASE(row_budgets_go_by_mode) {
  BOOST_TEST(reading(80, 100, "'mode':'train'") == "warning:unread-rows");
  BOOST_TEST(reading(79, 100, "'mode':'train'") == "error:unread-rows");
  BOOST_TEST(reading(9900, 10000, "'mode':'train'") == "warning:unread-rows");
  BOOST_TEST(reading(9899, 10000, "'mode':'train'") == "error:unread-rows");
  BOOST_TEST(reading(9990, 10000, "'mode':'eval'") == "warning:unread-rows");
  BOOST_TEST(reading(9989, 10000, "'mode':'eval'") == "error:unread-rows");
  BOOST_TEST(reading(51, 50, "'mode':'eval'") == "warning:repeated-rows");
  BOOST_TEST(reading(50, 49, "'mode':'eval'") == "error:repeated-rows");
  BOOST_TEST(reading(9999, 10000, "'mode':'predict','coverage':'sample'") == "error:unread-rows");
  BOOST_TEST(reading(69, 50, "'mode':'predict','coverage':'trim'") == "warning:repeated-rows");
  BOOST_TEST(reading(70, 50, "'mode':'predict','coverage':'trim'") == "error:repeated-rows");
  BOOST_TEST(reading(4, 10000, "'coverage':'sample'") == "warning:unread-rows");
  BOOST_TEST(reading(99, 100, "'max_unread':0") == "error:unread-rows");
}

BOOST_AUTO_TEST_CASE(workers_that_each_drop_a_batch_get_a_wider_budget) {
  const std::string keys =
      "'strategy':'torch-iterable','num_workers':4,'batch_size':10,'drop_last':true,";
  BOOST_TEST(found(keys + "'rows':[756]") == "warning:unread-rows");
  BOOST_TEST(found(keys + "'rows':[716]") == "error:unread-rows");
}

BOOST_AUTO_TEST_CASE(a_limit_excuses_only_the_rows_that_it_cuts_off) {
  const std::string nemo =
      "'strategy':'nemo-tarred','rows':['1000x146'],'world_size':8,'batch_size':1,";
  BOOST_TEST(found(nemo + "'limit_batches':17999") == "warning:unread-rows");
  BOOST_TEST(found(nemo + "'limit_batches':18000") == "error:unread-rows");
  BOOST_TEST(check_job(job(nemo + "'limit_batches':0.25")).pass.most_batches == 4500);
}

BOOST_AUTO_TEST_CASE(what_arithmetic_cannot_settle_is_unknown) {
  const std::string keys = "'strategy':'reference','rows':[64],'world_size':2,'batch_size':4,";
  BOOST_TEST(found(keys + "'faults':true") == "?faults");
  BOOST_TEST(found(keys + "'shuffle_buffer':2,'restarts':[{'after_steps':1}]") == "?restarts");
  BOOST_TEST(found(keys + "'session_counts':'rank0'") == "?sessions");
  BOOST_TEST(found(keys + "'keep_rate':0.9") == "?depends-on-data");
  BOOST_TEST(found(keys + "'timeout_s':0.01") == "?slow-ranks");
  BOOST_TEST(found(keys + "'shuffle_shards':true,'epochs':3,'prefetch':4") == "");
  BOOST_TEST(summary(check_job(job(keys + "'seed':1"), {.budget = 1}).judgement) == "?over-budget");
}

BOOST_AUTO_TEST_CASE(checkpoints_count_what_is_left) {
  const std::string keys =
      "'rows':[12,8],'num_workers':2,'batch_size':4,'checkpoint':{'s0:0':7,'s0:8':11,'s1:4':7";
  BOOST_TEST(found("'strategy':'reference'," + keys + "}") == "");
  BOOST_TEST(found("'strategy':'reference'," + keys + ",'s1:0':3}") == "warning:empty-pass");
  BOOST_TEST(found("'strategy':'reference'," + keys + ",'other:0':3}") ==
             "warning:ignored-setting");
  BOOST_TEST(
      found("'strategy':'tzrec-legacy'," + keys + "}").starts_with("error:resume-skips-rows"));
  BOOST_TEST(found("'strategy':'torch-sampler'," + keys + "}") == "warning:ignored-setting");
}

BOOST_AUTO_TEST_CASE(the_work_does_not_depend_on_the_rows) {
  for (const Strategy* strategy : all_strategies()) {
    if (strategy == &strategies::kExplicit) continue;
    const Job huge =
        job(fmt::format("'strategy':'{}','rows':['100000000000000003x41'],'world_size':6,'num_"
                        "workers':3,'batch_size':{}",
                        strategy->name, strategy == &strategies::kNemoTarred ? 1 : 7));
    BOOST_TEST(check_job(huge, {.budget = 5000}).counted, strategy->name);
  }
}

BOOST_AUTO_TEST_CASE(a_checker_keeps_no_limit_from_the_job_before) {
  Checker checker;
  const std::string keys =
      "'strategy':'hf-datasets','rows':['1x40000'],'batch_size':1,'num_workers':";
  BOOST_TEST(checker.check(job(keys + "1024")).counted);
  BOOST_TEST(checker.check(job(keys + "1")).counted);
}

BOOST_AUTO_TEST_CASE(no_variant_overflows_at_the_row_limit) {
  for (const Strategy* strategy : all_strategies()) {
    for (const Variant& variant : strategy->variants) {
      for (const int ranks : {1, 2, 3}) {
        const std::string keys = fmt::format(
            "'strategy':'{}','variant':'{}','rows':['1537228672809129301x6'],'world_size':{},'num_"
            "workers':2,'batch_size':1,'epoch_rows':9223372036854775807,'epoch_batches':"
            "9223372036854775807",
            strategy->name, variant.name, ranks);
        const std::string error =
            input_error([&] { BOOST_TEST(check_job(job(keys)).pass.fewest_batches > 0, keys); });
        BOOST_TEST((error == "(no error)" || error.find("limit of 2^63") != error.npos), keys);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(an_epoch_that_no_rank_reaches_is_not_judged) {
  BOOST_TEST(found("'strategy':'explicit','batch_size':2,'batch_norm':true,'max_steps':8,"
                   "'batches_by_epoch':[[[[2,7]],[[2,6]]],[[[2,1]],[[2,2]]],[[[1,1]],[[1,2]]]]") ==
             "error:unequal-steps");
}

BOOST_AUTO_TEST_CASE(the_rebuild_follows_the_first_sync_in_whatever_epoch) {
  BOOST_TEST(found("'strategy':'explicit','batch_size':1,'grad_accum':4,'sync':'step','batches_by_"
                   "epoch':[[[],[]],[[[1,5]],[[1,4]]]]")
                 .starts_with("error:unequal-steps"));
}

BOOST_AUTO_TEST_SUITE_END()
