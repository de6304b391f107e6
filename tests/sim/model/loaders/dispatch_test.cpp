#include "fuzz/oracles/row_model.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/check/checker.hpp"
#include "sim/model/scenario/reading.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/program.hpp"
#include "tests/support/tables.hpp"

namespace lockstep::test {

using namespace lockstep::check;
using namespace lockstep::fuzz;
namespace {

std::string sorted_rows(const RowModel& model) {
  JsonWriter json;
  json.array(model.ranks, [&](const RowModel::Rank& rank) {
    std::vector<Count> rows;
    for (const RowModel::Batch& batch : rank.batches)
      rows.insert(rows.end(), batch.rows.begin(), batch.rows.end());
    std::ranges::sort(rows);
    json.value(rows);
  });
  return json.take();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(dispatch_test)

BOOST_DATA_TEST_CASE(every_rank_gets_the_rows_that_it_really_got,
                     recorded("loaders/accelerate-dispatch"), row) {
  const RowModel model = model_rows(Job(row.scenario()), 10'000);
  BOOST_TEST((model.raises ? "(absent)" : sorted_rows(model)) == row["rank_rows"]);
}

BOOST_AUTO_TEST_CASE(a_step_limit_keeps_the_first_batches_of_every_worker) {
  const Job limited =
      job("'strategy':'accelerate','variant':'dispatch','rows':[100,100],'world_size':1,"
          "'num_workers':2,'batch_size':1,'max_steps':6");
  BOOST_TEST(sorted_rows(model_rows(limited, 10'000)) == "[[0,1,2,100,101,102]]");
}

BOOST_AUTO_TEST_CASE(the_work_does_not_grow_with_the_rows) {
  const Job huge =
      job("'strategy':'accelerate','variant':'dispatch','rows':[4000000000000,3000000000000,7],"
          "'world_size':4,'num_workers':3,'batch_size':8");
  const CheckResult result = check_job(huge, {.budget = 10'000});
  BOOST_TEST((result.judgement.verdict() == Verdict::safe));
  BOOST_TEST(result.pass.rows.unread == 3);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
