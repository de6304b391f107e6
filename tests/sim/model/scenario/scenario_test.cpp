#include "sim/base/json_writer.hpp"
#include "sim/model/scenario/flags.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/program.hpp"

using namespace lockstep;
using namespace lockstep::test;

namespace {

std::string refusal(const std::string& keys) {
  return input_error([&] { job(keys); });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(scenario_test)

BOOST_AUTO_TEST_CASE(bad_values_name_their_key) {
  const std::string valid = "'strategy':'reference','rows':[8],'batch_size':4,";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"'wrld_size':2", "did you mean 'world_size'"},
      {"'world_size':0", "world_size must be at least 1"},
      {"'world_size':1.5", "world_size must be a whole number"},
      {"'world_size':'2'", "world_size must be a whole number"},
      {"'world_size':null", "world_size must be a whole number"},
      {"'world_size':1048577", "limit of 2^20"},
      {"'num_workers':1025", "limit of 1024"},
      {"'grad_accum':2147483649", "limit of 2^31"},
      {"'max_unread':18446744073709551616", "limit of 2^63"},
      {"'drop_last':1", "drop_last must be true or false"},
      {"'mode':'trian'", "did you mean 'train'"},
      {"'variant':'pad'", "has no variants"},
      {"'keep_rate':1.5", "keep_rate must be from 0 to 1"},
      {"'limit_batches':1.0", "ambiguous"},
      {"'sources':['a','b']", "sources has 2 names for 1"},
      {"'restarts':[{'after_steps':1,'wold_size':2}]", "did you mean 'world_size'"},
      {"'checkpoint':{'s0:0':8}", "that source has 8 rows"},
      {"'endless':true", "endless needs max_steps"},
      {"'elements':4", "is a key of a ring"},
  };
  for (const auto& [keys, message] : cases) BOOST_TEST(contains(refusal(valid + keys), message));
  BOOST_TEST(contains(refusal("'strategy':'webdatset','rows':[8],'batch_size':4"),
                      "did you mean 'webdataset'"));
  BOOST_TEST(contains(refusal("'strategy':'nemo-tarred','rows':[8],'batch_size':4"),
                      "batch_size must be 1"));
  BOOST_TEST(contains(refusal("'strategy':'reference','rows':[8]"), "batch_size is required"));
  BOOST_TEST(contains(refusal("'strategy':'reference','rows':['1x10000001'],'batch_size':4"),
                      "limit of 10^7"));
  BOOST_TEST(
      contains(refusal("'strategy':'reference','rows':[9223372036854775807,1],'batch_size':4"),
               "limit of 2^63"));
}

BOOST_AUTO_TEST_CASE(a_scenario_survives_flags_and_json) {
  const Scenario full = scenario(
      R"('strategy':'reference','rows':[5,5,5,9],'sources':['a,b','$(x)','-c','[d'],'batch_size':4,'drop_last':false,'join':true,
         'limit_batches':0.5,'declared_steps':6,'checkpoint':{'-c:0':1},'timeout_s':2.5,'sync':'non-ddp','row_cost':[1,9],
         'fault_kinds':['stall','kill'],'restarts':[{'after_steps':2,'world_size':3}],'batches':[[[4,2]]])");
  const std::string expected = to_json(to_value(full));
  const Ran from_flags = run("check --format json " + flags_of(full));
  BOOST_TEST(from_flags.field("scenario") == expected);
  BOOST_TEST(run("check --format json -", from_flags.out).out == from_flags.out);
}

BOOST_AUTO_TEST_SUITE_END()
