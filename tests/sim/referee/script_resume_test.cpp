// A job of 10 steps that is killed after 6, and has a checkpoint of step 4.
#include "sim/referee/judge/resume.hpp"
#include "tests/support/helpers.hpp"
#include "tests/support/records.hpp"

using namespace lockstep;
using namespace lockstep::referee;
using namespace lockstep::test;

namespace {

/// The step that each part of the state is at when a job starts.
struct Loaded {
  Checksum weights = 4;
  Checksum optimizer = 4;
  Checksum schedule = 4;
  Count position = 4;
};

struct Training : Ranks {
  Training(const Loaded& from, Count steps) {
    declare_weights();
    if (from.position > 0) use_file(0, FileUse::Action::read, "/out/last.pt");
    for (Checksum done = 0; done < steps; ++done) {
      for (const Count rank : {0, 1})
        record.take(rank, Snapshot{{{0, from.weights + done}}, from.optimizer + done});
      const double rate = 1.0 / (1 + from.schedule + done);
      step({from.weights + done + 1, from.weights + done + 1}, {rate, rate});
      if (from.position == 0 && done + 1 == 4) use_file(0, FileUse::Action::write, "/out/last.pt");
    }
    const Count end = 4 * (from.position + steps);
    pass = pass_over(40, {every(4 * from.position, end, 2), every(4 * from.position + 1, end, 2)});
    for (PassLog& log : pass.ranks) {
      log.ended = end == 40;
      record.take(log.rank, log.ended ? Event(Ended{}) : Sign::halt);
    }
  }

  Played played() const { return {record, {&pass, 1}}; }

  ScriptPass pass;
};

ScriptResult resumed(const Loaded& loaded) {
  const Training whole({0, 0, 0, 0}, 10);
  const Training killed({0, 0, 0, 0}, 6);
  const Training restart(loaded, 10 - loaded.position);
  ScriptResult result;
  judge_resume(whole.played(), std::vector{killed.played(), restart.played()},
               Expectation{.names = {RowNames::By::index}, .total = 40}, result);
  return result;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(script_resume_test)

BOOST_AUTO_TEST_CASE(a_whole_resume_is_safe) {
  const ScriptResult result = resumed({});
  BOOST_TEST(said(result) == "");
  BOOST_TEST(contains(result.shown.at(Check::resume), "from optimizer step 4 "));
}

BOOST_AUTO_TEST_CASE(the_weights_say_which_rows_are_due_and_not_the_rows_themselves) {
  BOOST_TEST(said(resumed({.position = 6})) == "error:resume-skips-rows");
  BOOST_TEST(said(resumed({.position = 0})) == "error:resume-repeats-rows");
}

BOOST_AUTO_TEST_CASE(each_part_of_the_state_that_is_lost_is_named) {
  const auto cause = [](const Loaded& loaded) {
    const ScriptResult result = resumed(loaded);
    BOOST_TEST(said(result) == "error:resume-loses-state");
    return result.judgement.findings.at(0).cause;
  };
  BOOST_TEST((cause({.schedule = 0}) == Cause::lost_rates));
  BOOST_TEST((cause({.optimizer = 0}) == Cause::lost_optimizer));
  BOOST_TEST((cause({.weights = 0}) == Cause::lost_weights));
}

BOOST_AUTO_TEST_CASE(a_job_that_begins_again_has_resumed_nothing) {
  const ScriptResult result = resumed({0, 0, 0, 0});
  BOOST_TEST(result.has(Gap::nothing_resumed));
  BOOST_TEST(!result.shown.contains(Check::resume));
}

BOOST_AUTO_TEST_SUITE_END()
