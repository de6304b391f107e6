#include "sim/check/promises/exact_resume.hpp"
#include "sim/check/promises/promise_checker.hpp"
#include "sim/simulate/simulate.hpp"
#include "tests/support/jobs.hpp"

namespace lockstep::test {

using namespace lockstep::check;
using namespace lockstep::simulate;
namespace {

std::string words(Promises promises) {
  std::string text;
  for (const Promise promise : promises) text += fmt::format(" {}", name_of(promise));
  return text.erase(0, 1);
}

/// rank -> worker -> runs.
using Plan = std::vector<std::vector<std::vector<Run>>>;

/// Holds a plan to all that the reference planner promises.
PromiseResult judged(const std::string& keys, const Plan& plan) {
  static const Plan* given = nullptr;
  given = &plan;
  Strategy planner = strategies::kReference;
  planner.lay_out = [](const Pass& pass, LayoutSink& sink) {
    for (const auto& workers : *given) {
      RankLayout& layout = sink.begin_rank(std::ssize(workers));
      for (std::size_t worker = 0; worker < workers.size(); ++worker) {
        for (const Run& run : workers[worker]) layout.streams[worker].add(run);
      }
      layout.cut(pass.batch, 0);
      sink.end_rank();
    }
  };
  return PromiseChecker().check(Job(scenario(keys), planner), planner.promises);
}

std::string broken(const std::string& keys, const Plan& plan) {
  return words(judged(keys, plan).ids());
}

Run rows(Count first, Count end) { return Run::range(first, end - first); }

}  // namespace

BOOST_AUTO_TEST_SUITE(promises_test)

BOOST_AUTO_TEST_CASE(every_strategy_keeps_what_it_declares) {
  PromiseChecker checker;
  for (const Strategy* strategy : all_strategies()) {
    SeededChoices choices(5);
    Count planned = 0;
    for (int i = 0; i < 3000; ++i) {
      const Job drawn(random_scenario(*strategy, choices));
      const PromiseResult& result = checker.check(drawn, drawn.promises());
      planned += result.raised || result.over_budget ? 0 : 1;
      if (result.broken.empty()) continue;
      BOOST_ERROR(words(result.ids()) << ": " << flags_of(drawn.scenario()));
      break;
    }
    BOOST_TEST(planned > 300, strategy->name << " planned only " << planned);
  }
}

BOOST_AUTO_TEST_CASE(each_promise_can_fail) {
  const std::string two = "'rows':[12],'world_size':2,'batch_size':4";
  BOOST_TEST(broken(two, {{{rows(0, 6)}}, {{rows(6, 12)}}}) == "");
  BOOST_TEST(broken(two, {{{rows(0, 6)}}, {{rows(7, 13)}}}) == "in-bounds");
  BOOST_TEST(broken(two, {{{rows(0, 6)}}, {{rows(5, 11)}}}) == "no-repeats no-needless-drop");
  BOOST_TEST(broken(two, {{{rows(0, 7)}}, {{rows(7, 12)}}}) == "rank-balance source-spread");
  BOOST_TEST(broken(two, {{{rows(0, 5)}}, {{rows(6, 11)}}}) == "few-unread no-needless-drop");
  BOOST_TEST(broken(two, {{{Run::strided(0, 6, 1, 2)}}, {{Run::strided(1, 6, 1, 2)}}}) ==
             "one-interval");
  BOOST_TEST(broken(two + ",'min_batch_size':3", {{{rows(0, 6)}}, {{rows(6, 12)}}}) == "min-batch");
  BOOST_TEST(broken("'rows':[9],'world_size':2,'batch_size':4", {{{rows(0, 5)}}, {{rows(5, 9)}}}) ==
             "equal-steps");

  const std::string workers = "'rows':[12],'num_workers':2,'batch_size':4";
  BOOST_TEST(broken(workers, {{{rows(0, 6)}, {rows(6, 12)}}}) == "one-short-batch");
  BOOST_TEST(broken(workers, {{{rows(0, 12)}, {}}}) == "worker-balance");
  BOOST_TEST(broken("'rows':[4,4],'batch_size':4", {{{rows(4, 8), rows(0, 4)}}}) ==
             "source-spread");
}

BOOST_AUTO_TEST_CASE(a_resume_that_forgets_its_keys_breaks_exact_resume) {
  const Job restarted =
      job("'strategy':'reference','rows':[40],'batch_size':4,'restarts':[{'after_steps':3}]");
  BOOST_TEST(!breaks_exact_resume(restarted, simulate_job(restarted).judgement));
  const auto forget = [](const Job& resumed, std::vector<CheckpointKey> keys) {
    keys.clear();
    return remainder_by_rule(resumed, std::move(keys));
  };
  BOOST_TEST(breaks_exact_resume(restarted, simulate_job(restarted, {.resume = forget}).judgement));
}

BOOST_AUTO_TEST_CASE(malformed_runs_are_out_of_bounds) {
  for (const Run& run :
       {Run::range(-1, 4), Run::range(2, -1), Run::range(kMaxCount, 4), Run{0, 4, 2, 0},
        Run{0, 4, 2, 3}, Run{0, 4, -2, 1}, Run{1, 4, kMaxCount, 1}}) {
    BOOST_TEST(contains(broken("'rows':[8],'batch_size':4", {{{run}}}), "in-bounds"));
  }
}

BOOST_AUTO_TEST_CASE(a_missing_rank_takes_no_steps) {
  const PromiseResult result = judged("'rows':[8],'world_size':2,'batch_size':4", {{{rows(0, 8)}}});
  const BrokenPromise& first = result.broken.at(0);
  BOOST_TEST(name_of(first.promise) == "equal-steps");
  BOOST_TEST(first.found == 2);
  BOOST_TEST(first.rank.value() == 1);
}

BOOST_AUTO_TEST_CASE(the_largest_table_costs_little) {
  const std::string keys =
      "'rows':[9223372036854775800,7],'world_size':7,'num_workers':3,'batch_size':5,'strategy':";
  const Promises all = strategies::kReference.promises;
  PromiseChecker checker;
  BOOST_TEST(words(checker.check(job(keys + "'reference'"), all, 1000).ids()) == "");
  const PromiseResult& exact = checker.check(job(keys + "'exact'"), all, 1000);
  BOOST_TEST(!exact.over_budget);
  BOOST_TEST(exact.ids().contains(Promise::one_interval));
  BOOST_TEST(checker.check(job(keys + "'exact'"), all, 3).over_budget);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
