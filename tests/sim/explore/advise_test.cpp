#include "sim/explore/advise/advise.hpp"

#include "reports/messages/fixes.hpp"
#include "sim/explore/advise/growth.hpp"
#include "sim/model/loaders/row_period.hpp"
#include "tests/support/jobs.hpp"

namespace lockstep::test {

using namespace lockstep::check;
using namespace lockstep::explore;
using namespace lockstep::reports;
namespace {

bool safe_at(Job job, Count last_source) {
  job.edit([&](Scenario& grown) { grown.rows.back() = last_source; });
  return check_job(job).judgement.verdict() == Verdict::safe;
}

const Fix* option_changing(const Advice& advice, KeySet keys) {
  const auto found = std::ranges::find(advice.options, keys, &Fix::changed);
  return found == advice.options.end() ? nullptr : &*found;
}

void expect_sound(const Job& before, const Fix& option) {
  constexpr KeySet kOffLimits{Key::mode,       Key::sync,         Key::coverage,
                              Key::max_unread, Key::max_repeated, Key::batch_norm,
                              Key::needs_rows, Key::has_buffers,  Key::grad_accum};
  BOOST_TEST_INFO_SCOPE(flags_of(before.scenario()) << " -> " << flags_of(option.scenario));
  const Job after(option.scenario);
  const CheckResult result = check_job(after);
  BOOST_TEST(name_of(result.judgement.verdict()) == "safe");
  BOOST_TEST(result.pass.rows.unread == option.unread);
  BOOST_TEST(result.pass.rows.repeated == option.repeated);
  BOOST_TEST((option.changed & kOffLimits).empty());
  BOOST_TEST(after.total_rows() == before.total_rows());
  BOOST_TEST(after.pipeline() == before.pipeline());
  for (const std::string& sentence : library_words(before, option))
    BOOST_TEST(sentence.find_first_of("{}") == sentence.npos, sentence);
  if (option.growth.is_first_failure && !option.changed.contains(Key::limit_batches)) {
    BOOST_TEST(!safe_at(after, *option.growth.fails_at));
    BOOST_TEST(safe_at(after, *option.growth.fails_at - 1));
  }
  if (!option.growth.every_row_count) return;
  for (const Count more : {1, 2, 3, 5, 17, 100, 1001, 123'457})
    BOOST_TEST(safe_at(after, option.scenario.rows.back() + more), "with " << more << " more");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(advise_test)

BOOST_AUTO_TEST_CASE(every_option_is_what_it_says) {
  Count options = 0;
  for (const Strategy* strategy : all_strategies()) {
    SeededChoices choices(3);
    for (int i = 0; i < 25; ++i) {
      const Job drawn(random_scenario(*strategy, choices));
      Count lost = 0;
      for (const Fix& option : advise(drawn).options) {
        expect_sound(drawn, option);
        BOOST_TEST(std::exchange(lost, option.unread + option.repeated) <=
                   option.unread + option.repeated);
        ++options;
      }
    }
  }
  BOOST_TEST(options > 300);
}

BOOST_AUTO_TEST_CASE(a_job_that_fails_in_a_period_fails_at_an_edge) {
  Count failing = 0;
  for (const Strategy* strategy : all_strategies()) {
    SeededChoices choices(7);
    for (int i = 0; i < 600; ++i) {
      Scenario drawn = random_scenario(*strategy, choices);
      if (!row_period(Job(drawn)).repeats) continue;
      drawn.batch_size *= choices.between(1, 3);
      drawn.rows.back() += choices.up_to(1) * choices.up_to(3000);
      const Job today(drawn);
      const RowPeriod period = row_period(today);
      if (period.readers == 0 || !safe_at(today, drawn.rows.back())) continue;
      const auto safe = [&](Count size) { return safe_at(today, size); };
      bool always = true;
      for (Count more = 0; always && more < 2 * period.rows; ++more)
        always = safe(drawn.rows.back() + more);
      failing += always ? 0 : 1;
      BOOST_TEST(std::ranges::all_of(edge_sizes(today), safe) == always, flags_of(drawn));
    }
  }
  BOOST_TEST(failing > 100);
}

BOOST_AUTO_TEST_CASE(a_threshold_lasts_and_a_lucky_batch_size_does_not) {
  const Advice advice =
      advise(job("'strategy':'reference','rows':[8193],'batch_size':1024,'batch_norm':true"));
  const Fix* threshold = option_changing(advice, {Key::min_batch_size});
  const Fix* batch = option_changing(advice, {Key::batch_size});
  BOOST_TEST_REQUIRE((threshold != nullptr && batch != nullptr));
  BOOST_TEST(threshold->unread == 1);
  BOOST_TEST(threshold->growth.every_row_count);
  BOOST_TEST(batch->growth.is_first_failure);
  for (Count size = 8193; size <= batch->growth.fails_at.value(); ++size)
    BOOST_TEST(safe_at(Job(batch->scenario), size) == (size < batch->growth.fails_at), size);
}

BOOST_AUTO_TEST_CASE(the_loader_is_kept_wherever_one_number_can_do_it) {
  Count possible = 0;
  for (const Strategy* strategy : all_strategies()) {
    SeededChoices choices(9);
    for (int i = 0; i < 40 && !strategy->keys.contains(Key::batches); ++i) {
      const Scenario drawn = random_scenario(*strategy, choices);
      const Advice advice = advise(Job(drawn));
      if (advice.judgement.verdict() != Verdict::unsafe) continue;
      bool can_keep = false;
      for (const auto number : {&Scenario::batch_size, &Scenario::world_size}) {
        Scenario moved = drawn;
        for (moved.*number = 1; moved.*number <= 16; ++(moved.*number))
          input_error(
              [&] { can_keep |= check_job(Job(moved)).judgement.verdict() == Verdict::safe; });
      }
      possible += can_keep ? 1 : 0;
      if (can_keep)
        BOOST_TEST(std::ranges::any_of(advice.options, &Fix::keeps_loader), flags_of(drawn));
    }
  }
  BOOST_TEST(possible > 100);
}

BOOST_AUTO_TEST_CASE(the_sampler_is_offered_with_the_settings_that_were_checked) {
  const auto exact_words = [](const std::string& keys) {
    const Job before =
        job("'strategy':'torch-iterable','rows':[1025],'world_size':2,'batch_size':8," + keys);
    const Advice advice = advise(before, {.deny = {FindingId::accum_leftover}});
    const auto option = std::ranges::find(advice.options, "exact",
                                          [](const Fix& fix) { return fix.scenario.strategy; });
    return option == advice.options.end() ? "" : library_words(before, *option).at(0);
  };
  BOOST_TEST(contains(exact_words("'batch_norm':true,'grad_accum':3"),
                      "ExactBatchSampler(len(dataset), 8, min_batch_size=2, grad_accum=3)"));
  BOOST_TEST(contains(exact_words("'mode':'predict','drop_last':true"), "Mode::predict"));
}

BOOST_AUTO_TEST_CASE(rows_cut_by_a_new_limit_count_against_the_budget) {
  const std::string keys =
      "'strategy':'merlin','world_size':2,'batch_size':10,'sync':'non-ddp','rows':";
  const Advice near = advise(job(keys + "[10000,10100]"));
  const Fix* limit = option_changing(near, {Key::limit_batches});
  BOOST_TEST_REQUIRE(limit != nullptr);
  BOOST_TEST(limit->unread == 100);
  BOOST_TEST(limit->growth.fails_at.has_value());

  const Advice far = advise(job(keys + "[10000,15000]"));
  BOOST_TEST(option_changing(far, {Key::rows}) != nullptr);
  for (const Fix& option : far.options) BOOST_TEST(option.unread <= 250);
}

BOOST_AUTO_TEST_CASE(a_thousand_ranks_keep_their_loader) {
  for (const std::string strategy : {"tzrec-legacy", "hf-datasets", "webdataset"}) {
    Scenario year = scenario("'strategy':'" + strategy +
                             "','world_size':1024,'num_workers':8,'batch_size':1024,"
                             "'needs_rows':1000");
    for (Count day = 0; day < 365; ++day)
      year.set(Key::rows).rows.push_back(10'000'000 + 7919 * day);
    BOOST_TEST(std::ranges::any_of(advise(Job(year)).options, &Fix::keeps_loader), strategy);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
