#include "sim/model/loaders/strategy.hpp"
#include "tests/support/program.hpp"

namespace lockstep::test {
namespace {

struct Folder : Scratch {
  Folder() {
    write("a/0.jsonl", lines(5));
    write("a/1.jsonl", lines(3));
    write("b/0.jsonl", lines(9));
  }

  static std::string lines(int rows) {
    std::string text;
    for (int row = 0; row < rows; ++row) text += "{}\n";
    return text;
  }

  Ran lockstep(const std::string& arguments) const {
    return shell(fmt::format("cd '{}' && lockstep {}", path(), arguments));
  }
};

const std::string kJob = " --world-size 2 --batch-size 1 --format json";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(count_test, Folder)

BOOST_AUTO_TEST_CASE(writes_csv_or_one_line_of_json) {
  BOOST_TEST(lockstep("count a").out == "name,rows\na/0.jsonl,5\na/1.jsonl,3\n");
  BOOST_TEST(lockstep("count --data a --format csv").out == lockstep("count a").out);
  BOOST_TEST(lockstep("count b --format json").out ==
             "{\"schema\":1,\"files\":[{\"path\":\"b/0.jsonl\",\"rows\":9}]}\n");
  BOOST_TEST(lockstep("count --data b --data a/1.jsonl").out ==
             "name,rows,entry\nb/0.jsonl,9,0\na/1.jsonl,3,1\n");
}

BOOST_AUTO_TEST_CASE(a_manifest_gives_the_result_of_its_data_under_every_strategy) {
  for (const std::string manifest : {"m.csv", "m.json"}) {
    BOOST_REQUIRE(lockstep("count --data b --data a --out " + manifest).status == 0);
    for (const Strategy* strategy : all_strategies()) {
      if (strategy->keys.contains(Key::batches)) continue;
      const std::string check = fmt::format("check --strategy {}{}", strategy->name, kJob);
      const Ran counted = lockstep(check + " --data b --data a");
      BOOST_TEST(counted.status < 2);
      BOOST_TEST(lockstep(fmt::format("{} --manifest {}", check, manifest)).out == counted.out);
    }
  }
}

BOOST_AUTO_TEST_CASE(odd_names_survive) {
  for (const char* name : {"Total", "=1+1", "a,\"b\"", "#x", "sum"})
    std::filesystem::copy(project_path("examples/data/shard-0.parquet"), path(name));
  BOOST_REQUIRE(lockstep("count '#x' Total =1+1 'a,\"b\"' sum --out m.csv").status == 0);
  const Value result = lockstep("check --strategy exact --manifest m.csv" + kJob).json();
  std::string names;
  for (const Value& file : *result.find("files")->as_array())
    names += *file.find("path")->as_text() + " ";
  BOOST_TEST(names == "#x ./Total =1+1 a,\"b\" ./sum ");
}

BOOST_AUTO_TEST_CASE(a_manifest_lies_beside_its_scenario_and_flags_win) {
  write("jobs/m.csv", "name,rows\nx,4\ny,6\n");
  write("jobs/job.toml", "strategy = 'webdataset'\nmanifest = 'm.csv'\n");
  const auto scenario = [&](const std::string& flags) {
    return lockstep("check jobs/job.toml " + flags + kJob).field("scenario");
  };
  BOOST_TEST(scenario("") ==
             R"({"strategy":"webdataset","rows":[4,6],"world_size":2,"batch_size":1})");
  BOOST_TEST(contains(scenario("--rows 7,7"), "[7,7]"));
  BOOST_TEST(contains(scenario("--data a"), "[5,3]"));
}

BOOST_AUTO_TEST_CASE(bad_input_is_named) {
  write("m.csv", "name,rows\nx,4\n");
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"count", "needs files"},
           {"count missing", "missing"},
           {"count a --format junit", "no junit report"},
           {"count a --out a/1.jsonl", "would overwrite"},
           {"check --manifest m.csv --out m.csv", "would overwrite"},
           {"check --manifest none.csv", "none.csv"},
           {"check --manifest ''", "the path is empty"},
           {"check --manifest m.csv --rows 1", "rows or manifest, not both"},
           {"check --manifest m.csv --data a", "data or manifest, not both"}}) {
    const Ran ran = lockstep(arguments);
    BOOST_TEST(ran.status == 2, arguments);
    BOOST_TEST(contains(ran.err, cause));
  }
  BOOST_TEST(contains(lockstep("count a").out, "a/1.jsonl,3"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
