// The batches and rows of a script's passes, held against other runs of it.
#include "sim/referee/judge/batch_counts.hpp"
#include "sim/referee/judge/checks.hpp"
#include "sim/referee/judge/rows.hpp"
#include "tests/support/helpers.hpp"
#include "tests/support/records.hpp"

using namespace lockstep;
using namespace lockstep::referee;
using namespace lockstep::test;

namespace {

/// A job of two replicas, and what it does on one rank.
struct OtherRuns : Comparisons {
  OtherRuns() { job.declare_weights(); }

  const std::vector<PassLog>& loader_on(Count ranks, const LoaderSettings& /*loader*/) override {
    return ranks == 1 ? alone[0].ranks : none;
  }

  const std::vector<ScriptPass>* job_on(Count ranks) override {
    if (ranks > 1) return nullptr;
    return limited.empty() ? &alone : &limited;
  }

  std::string rows(const ScriptPass& pass) {
    ScriptResult result;
    result.outcome = Outcome::completed;
    judge_rows({pass}, job.record, *this, result);
    return said(result);
  }

  Ranks job;
  std::vector<ScriptPass> alone{pass_over(40, {every(0, 40)})};
  std::vector<ScriptPass> limited;  ///< If the loop takes less than the loader has.
  std::vector<PassLog> none;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(script_rows_test)

BOOST_FIXTURE_TEST_CASE(ranks_that_split_the_rows_are_safe, OtherRuns) {
  BOOST_TEST(rows(pass_over(40, {every(0, 40, 2), every(1, 40, 2)})) == "");
}

BOOST_FIXTURE_TEST_CASE(rows_are_lost_only_if_one_rank_would_read_them, OtherRuns) {
  const ScriptPass half = pass_over(40, {every(0, 20, 2), every(1, 20, 2)});
  BOOST_TEST(rows(half) == "error:unread-rows");
  alone = {pass_over(40, {every(0, 20)})};
  BOOST_TEST(rows(half) == "allows:as-on-one-rank");
  BOOST_TEST(
      contains(rows(pass_over(40, {every(0, 20, 4), every(1, 20, 4)})), "error:unread-rows"));
}

BOOST_FIXTURE_TEST_CASE(ranks_may_read_the_same_rows_only_as_partners, OtherRuns) {
  const ScriptPass twice = pass_over(40, {every(0, 40), every(0, 40)});
  job.record.take(0, Linked{Linked::By::activations, {0, 1}});
  BOOST_TEST(rows(twice) == "error:repeated-rows");
  job.record.take(0, Linked{Linked::By::activations_between_layers, {0, 1}});
  BOOST_TEST(rows(twice) == "allows:partners");
}

BOOST_FIXTURE_TEST_CASE(a_stop_on_every_rank_is_meant_only_if_one_rank_stops_too, OtherRuns) {
  ScriptPass early = pass_over(40, {every(0, 20, 2), every(1, 20, 2)});
  for (PassLog& log : early.ranks) log.ended = false;
  BOOST_TEST(rows(early) == "error:unread-rows");
  limited = {pass_over(40, {every(0, 10)})};
  limited[0].ranks[0].ended = false;
  BOOST_TEST(rows(early) == "allows:step-limit");
}

BOOST_FIXTURE_TEST_CASE(padding_is_ordinary_in_training_and_must_be_cut_from_a_validation,
                        OtherRuns) {
  std::vector<Count> padded = every(1, 39, 2);
  padded.push_back(0);
  alone = {pass_over(39, {every(0, 39)})};
  ScriptPass pass = pass_over(39, {every(0, 39, 2), padded});
  BOOST_TEST(rows(pass) == "warning:repeated-rows allows:ordinary-tail");
  pass.mode = Mode::eval;
  BOOST_TEST(rows(pass) == "error:repeated-rows");
  pass.ranks[0].cuts.gathered = {2};
  BOOST_TEST(rows(pass) == "error:repeated-rows");
  pass.ranks[0].cuts.gathered = {1};
  BOOST_TEST(rows(pass) == "allows:padding-cut");
}

BOOST_FIXTURE_TEST_CASE(repeats_that_fill_no_batch_are_no_padding, OtherRuns) {
  alone = {pass_over(5, {every(0, 5)})};
  BOOST_TEST(contains(rows(pass_over(5, {{0, 1, 2, 3}, {4, 0, 1}})), "error:repeated-rows"));
  BOOST_TEST(contains(rows(pass_over(5, {{0, 1, 2, 3}, {4, 0, 1, 2}})), "allows:ordinary-tail"));
}

BOOST_FIXTURE_TEST_CASE(a_sample_may_miss_rows_but_two_ranks_may_not_draw_the_same, OtherRuns) {
  for (const Count shift : {5, 0}) {
    ScriptPass pass = pass_over(40, {every(0, 20), every(shift, 20 + shift)});
    for (PassLog& log : pass.ranks) log.loader.replaces = true;
    BOOST_TEST(rows(pass) ==
               (shift > 0 ? "allows:sampling" : "error:repeated-rows allows:sampling"));
  }
}

BOOST_FIXTURE_TEST_CASE(unequal_batches_are_the_cause_of_a_hang_and_else_a_warning, OtherRuns) {
  const std::vector passes{pass_over(41, {every(0, 41, 2), every(1, 41, 2)})};
  for (const Outcome outcome : {Outcome::stuck, Outcome::completed}) {
    Conclusions seen;
    judge_batch_counts(passes, job.record, outcome, seen.judgement);
    BOOST_TEST(said(seen) ==
               (outcome == Outcome::stuck ? "error:unequal-steps" : "warning:unequal-steps"));
  }
}

BOOST_FIXTURE_TEST_CASE(a_rank_that_trains_on_into_its_next_epoch_has_drifted, OtherRuns) {
  std::vector passes(2, pass_over(41, {every(0, 41, 2), every(1, 41, 2)}));
  passes[1].epoch = 2;
  for (PassLog& log : passes[1].ranks) log.first_step = log.used;
  Conclusions seen;
  BOOST_TEST(name_of(judge_batch_counts(passes, job.record, Outcome::completed, seen.judgement)) ==
             "drifted");
  BOOST_TEST(said(seen) == "error:unequal-steps error:epoch-drift");
}

BOOST_AUTO_TEST_CASE(a_check_that_was_asked_for_and_not_made_is_unknown) {
  ScriptResult result;
  result.outcome = Outcome::completed;
  result.fall_short(Gap::nothing_saved);
  conclude(result);
  BOOST_TEST(said(result) == "");
  result.job.restarts = {{.after_steps = 3}};
  conclude(result);
  BOOST_TEST(said(result) == "?not-checked");
  BOOST_TEST(name_of(result.checks.at(Check::resume).status) == "not-checked");
}

BOOST_AUTO_TEST_SUITE_END()
