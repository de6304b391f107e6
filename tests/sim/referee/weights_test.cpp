// Replicas that go apart, beside the habits that let them.
#include "sim/referee/judge/weights.hpp"
#include "tests/support/helpers.hpp"
#include "tests/support/records.hpp"

using namespace lockstep;
using namespace lockstep::referee;
using namespace lockstep::test;

namespace {

Conclusions judged(const Ranks& job, const Readers& readers = {0, 1}) {
  Conclusions seen;
  judge_weights(job.record, readers, seen);
  return seen;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(weights_test)

BOOST_FIXTURE_TEST_CASE(a_difference_is_found_at_its_first_step_with_its_cause, Ranks) {
  declare_weights();
  step({1, 1});
  BOOST_TEST(said(judged(*this)) == "");
  step({2, 3}, {0.1, 0.2});
  step({4, 5});
  const Finding finding = judged(*this).judgement.findings.at(0);
  BOOST_TEST(name_of(finding.id) == "replicas-diverge");
  BOOST_TEST((finding.cause == Cause::rates_differ));
}

BOOST_AUTO_TEST_CASE(averaging_must_recur_and_is_no_copy) {
  const auto with = [](Count rounds, bool copies) {
    Ranks job;
    job.declare_weights();
    for (Checksum round = 1; round <= rounds; ++round) {
      job.step({10 * round, 10 * round + 1});
      job.step({10 * round + 2, 10 * round + 3});
      for (const Count rank : {0, 1})
        job.record.take(rank, LastWeights{{{0, 10 * round + (copies ? 2 : 9)}}});
    }
    return said(judged(job));
  };
  BOOST_TEST(with(3, false) == "allows:averaging");
  BOOST_TEST(with(1, false) == "error:replicas-diverge");
  BOOST_TEST(with(3, true) == "error:replicas-diverge");
}

BOOST_AUTO_TEST_CASE(join_excuses_only_the_steps_after_a_rank_ran_out) {
  for (const Checksum second : {1U, 2U}) {
    Ranks job;
    job.declare_weights();
    job.step({1, second});
    job.record.take(0, Sign::joins);
    job.step({3, 4});
    job.record.take(1, Sign::joins);
    BOOST_TEST(said(judged(job)) ==
               (second == 1 ? "allows:join" : "error:replicas-diverge allows:join"));
  }
}

BOOST_FIXTURE_TEST_CASE(weights_outside_a_wrapper_are_replicas_unless_something_shows_otherwise,
                        Ranks) {
  declare_weights("");
  step({1, 2});
  step({3, 4});
  BOOST_TEST(said(judged(*this)) == "error:replicas-diverge");
  BOOST_TEST(said(judged(*this, {0, 0})) == "");
  BOOST_TEST(judged(*this, {}).has(Gap::unknown_readers));
  record.take(0, WeightsReached{0, Reach::gather});
  BOOST_TEST(said(judged(*this)) == "error:replicas-diverge");
  record.take(0, WeightsReached{0, Reach::routed});
  BOOST_TEST(said(judged(*this)) == "allows:routed-weights");
}

BOOST_FIXTURE_TEST_CASE(partners_must_be_given_one_batch, Ranks) {
  for (const Count rank : {0, 1}) record.take(rank, Stepped{.inputs = 7, .partners = {0, 1}});
  BOOST_TEST(said(judged(*this)) == "");
  for (const Count rank : {0, 1}) record.take(rank, Stepped{.inputs = rank, .partners = {0, 1}});
  BOOST_TEST(said(judged(*this)) == "error:partners-differ");
}

BOOST_AUTO_TEST_SUITE_END()
