// No verb writes over a file that it read, and no file goes uncounted in silence.
#include "tests/sim/model/datasets/samples.hpp"
#include "tests/support/program.hpp"

using namespace lockstep;
using namespace lockstep::test;

namespace {

constexpr std::string_view kJob = "strategy = 'hf-datasets'\nbatch_size = 1\n";

std::string json_lines(int rows) {
  std::string text;
  for (int row = 0; row < rows; ++row) text += "{\"a\":1}\n";
  return text;
}

Ran run_in(const Scratch& folder, std::string_view command) {
  return shell(fmt::format("cd {} && {}", folder.path(), command));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(inputs_are_kept_test)

BOOST_AUTO_TEST_CASE(no_verb_writes_over_what_it_read) {
  const Scratch folder;
  const std::string data = "name,rows\na.tar,5\n";
  const std::string path = folder.write("a.csv", data);
  folder.write("b.csv", data);
  folder.write("data.toml", fmt::format("{}data = ['a.csv']\n", kJob));
  folder.write("manifest.toml", fmt::format("{}manifest = 'a.csv'\n", kJob));
  folder.write("broken.toml", "data = ['a.csv']\nbatch_size = 'x'\n");
  run_in(folder, "ln -s a.csv link.csv");
  for (const char* command : {
           "check data.toml --out a.csv",
           "check data.toml --out link.csv",
           "check data.toml broken.toml --out a.csv",
           "check broken.toml broken.toml --out a.csv",
           "gate manifest.toml --out a.csv",
           "sweep manifest.toml --manifest b.csv --vary manifest=a.csv,b.csv --out a.csv",
           "simulate data.toml --trace a.csv",
           "count a.csv --out a.csv",
       }) {
    BOOST_TEST(run_in(folder, fmt::format("lockstep {}", command)).status == 2, command);
    BOOST_TEST(bytes_of(path) == data, command);
  }
}

BOOST_AUTO_TEST_CASE(a_log_behind_standard_error_is_appended_to) {
  const Scratch folder;
  const std::string log = folder.write("log", "earlier\n");
  run_in(folder,
         "lockstep check --strategy exact --rows 8 --batch-size 4 --out /dev/stderr 2>>log");
  BOOST_TEST(bytes_of(log).starts_with("earlier\nSAFE"));
}

BOOST_AUTO_TEST_CASE(json_lines_are_counted_whatever_their_name) {
  const Scratch folder;
  folder.write("d/city.json", json_lines(100));
  folder.write("d/state.json", json_lines(10));
  folder.write("d/dataset_info.json", "{\n}\n");
  const std::string check =
      "lockstep check --strategy hf-datasets --data 'd/*.json' --world-size 2 --batch-size 5";
  const Ran ran = run_in(folder, check + " --format json");
  BOOST_TEST(ran.field("steps") == "[20,2]");
  BOOST_TEST(ran.field("passed_over") == R"(["d/dataset_info.json"])");
  BOOST_TEST(contains(run_in(folder, check).out, "dataset_info.json"));
  BOOST_TEST(contains(run_in(folder, "lockstep count d/state.json").out, "d/state.json,10"));
}

BOOST_AUTO_TEST_CASE(a_manifest_among_its_data_is_not_a_shard) {
  const Scratch folder;
  folder.write("d/a.csv", "x\n1\n2\n");
  for (int time = 0; time < 2; ++time) {
    BOOST_TEST(run_in(folder, "lockstep count d --out d/manifest.csv").status == 0);
    BOOST_TEST(bytes_of(folder.path("d/manifest.csv")) == "name,rows\nd/a.csv,2\n");
  }
}

BOOST_AUTO_TEST_CASE(two_values_on_a_line_are_refused) {
  BOOST_TEST(contains(error_in("a.jsonl", "{\"a\":1}\n{\"a\":2}{\"a\":3}\n"),
                      "line 2 holds 2 JSON values"));
}

BOOST_AUTO_TEST_CASE(datasets_raises_on_an_empty_first_row_group) {
  const Scratch folder;
  folder.write("first/0.parquet", parquet_file({4}));
  folder.write("first/1.parquet", parquet_file({0}));
  folder.write("later/0.parquet", parquet_file({4, 0}));
  const std::string check = "lockstep check --strategy hf-datasets --batch-size 2 ";
  BOOST_TEST(contains(run_in(folder, check + "--data first").out, "error: loader-error"));
  BOOST_TEST(run_in(folder, check + "--data later").status == 0);
  for (const char* manifest : {"m.csv", "m.json"}) {
    const std::string both =
        fmt::format("lockstep count first --out {0} && {1}--manifest {0}", manifest, check);
    BOOST_TEST(contains(run_in(folder, both).out, "error: loader-error"));
  }
}

BOOST_AUTO_TEST_SUITE_END()
