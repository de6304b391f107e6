// Where rare events strike, and what counts as a fault after one.
#include "sim/referee/judge/rare_events.hpp"
#include "tests/support/helpers.hpp"
#include "tests/support/records.hpp"

using namespace lockstep;
using namespace lockstep::referee;
using namespace lockstep::test;

namespace {

const Strike kStrike{{RareEvent::nan_loss, 1, 2}};

struct QuietRun : Ranks {
  QuietRun() {
    declare_weights();
    for (Checksum sum = 1; sum <= 10; ++sum) step({sum, sum});
  }

  Played played() const { return {record, {&pass, 1}}; }

  ScriptPass pass = pass_over(40, {every(0, 40, 2), every(1, 40, 2)});
};

std::string words(const std::vector<Trial>& trials) {
  std::string text;
  for (const Trial& trial : trials) text += " " + trial.strike.injection.words();
  return text.erase(0, 1);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(rare_events_test)

BOOST_FIXTURE_TEST_CASE(an_event_strikes_only_where_the_job_could_notice, QuietRun) {
  BOOST_TEST(words(trials_for(every_rare_event(), played())) == "nan-loss@1:2 out-of-memory@1:2");
  pass.ranks[1].batches[3].opens_file = true;
  record.take(1, CouldStrike{"clock", "train.py:9", 3});
  record.take(1, CouldStrike{"signal", "SIGUSR1"});
  BOOST_TEST(words(trials_for(every_rare_event(), played())) ==
             "nan-loss@1:2 out-of-memory@1:2 unreadable-file@1:4 clock@1:3 signal@1:2:SIGUSR1");
}

BOOST_FIXTURE_TEST_CASE(drawn_events_follow_their_seed, QuietRun) {
  const auto drawn = [&](std::uint64_t seed) {
    return words(drawn_trials(every_rare_event(), played(), 8, seed));
  };
  BOOST_TEST(drawn(1) == drawn(1));
  BOOST_TEST(drawn(1) != drawn(2));
}

BOOST_FIXTURE_TEST_CASE(a_hang_after_an_event_names_the_event_and_the_branch, Ranks) {
  record.take(1, Struck{1, {"train.py", 7}});
  record.take(1, LineRun{{"train.py", 8}, true});
  issue(0);
  record.take(1, Ended{});
  const Finding fault =
      judge_strike(record, kStrike, std::nullopt)
          .value_or(Finding(FindingId::rank_error, Severity::error, Cause::observed));
  BOOST_TEST(fault.injected == "nan-loss@1:2");
  BOOST_TEST(fault.sites.at(0).line == 7);
  BOOST_TEST(fault.sites.at(1).line == 8);
}

BOOST_FIXTURE_TEST_CASE(a_rank_that_raises_ends_the_job_and_is_no_fault, Ranks) {
  issue(0);
  record.take(1, Failure{.summary = "ValueError: the loss is NaN"});
  BOOST_TEST(!judge_strike(record, kStrike, std::nullopt).has_value());
}

BOOST_FIXTURE_TEST_CASE(replicas_must_still_agree_after_an_event, Ranks) {
  declare_weights();
  step({1, 1});
  BOOST_TEST(!judge_strike(record, kStrike, Readers{0, 1}).has_value());
  step({2, 1});
  BOOST_TEST(judge_strike(record, kStrike, Readers{0, 1}).has_value());
}

BOOST_AUTO_TEST_SUITE_END()
