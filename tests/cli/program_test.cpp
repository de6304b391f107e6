#include "tests/support/program.hpp"

#include <filesystem>

#include "sim/base/json_writer.hpp"
#include "sim/base/text_file.hpp"

using namespace lockstep;
using namespace lockstep::test;

namespace {

constexpr const char* kSafe = R"({"strategy":"reference","rows":[8],"batch_size":4})";
constexpr const char* kUnsafe =
    R"({"strategy":"reference","rows":[9],"batch_size":4,"batch_norm":true})";
constexpr const char* kUnknown = R"({"rows":[8],"batch_size":4})";

int status_of(std::initializer_list<std::string_view> lines, const std::string& flags = "") {
  std::string input;
  for (const std::string_view line : lines) (input += line) += '\n';
  return run("check - " + flags, input).status;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(program_test)

BOOST_AUTO_TEST_CASE(bad_input_beats_unsafe_beats_unknown) {
  BOOST_TEST(status_of({kSafe}) == 0);
  BOOST_TEST(status_of({kSafe, kUnknown}) == 3);
  BOOST_TEST(status_of({kUnsafe, kUnknown, kSafe}) == 1);
  BOOST_TEST(status_of({"{", kUnsafe}) == 2);
  BOOST_TEST(status_of({}) == 2);
  BOOST_TEST(status_of({kUnsafe}, "--allow small-batch") == 0);
  BOOST_TEST(status_of({kUnsafe}, "--no-batch-norm") == 0);
  BOOST_TEST(status_of({kUnsafe}, "--no-batch-norm --deny small-batch") == 1);
}

BOOST_AUTO_TEST_CASE(a_bad_line_keeps_its_place_among_the_rest) {
  const Ran ran = run("check --format json -",
                      fmt::format("\xEF\xBB\xBF{0}\r\n\r\n{{\"rowz\":1}}\r\n{0}", kSafe));
  const auto lines = ran.lines();
  BOOST_REQUIRE(lines.size() == 3U);
  BOOST_TEST(
      contains(field(lines[1], "error"), "<stdin>:3: unknown key 'rowz'; did you mean 'rows'?"));
  BOOST_TEST(field(lines[2], "verdict") == R"("safe")");
}

BOOST_AUTO_TEST_CASE(the_command_that_repeats_a_run_keeps_its_policy) {
  const Ran ran = run("simulate --strategy reference --rows 9 --batch-size 4 --deny small-batch");
  const std::size_t start = ran.out.find("lockstep simulate");
  BOOST_TEST_REQUIRE(start != ran.out.npos);
  BOOST_TEST(shell(ran.out.substr(start, ran.out.find('\n', start) - start)).status == 1);
}

BOOST_AUTO_TEST_CASE(a_loader_that_raises_says_what_to_try) {
  const std::string job = " --strategy webdataset --rows 9 --world-size 2 --batch-size 4";
  BOOST_TEST(contains(run("simulate" + job).out, "  - --strategy exact: "));
  BOOST_TEST(contains(run("plan" + job).out, "  - --strategy exact: "));
}

BOOST_AUTO_TEST_CASE(mistakes_are_named) {
  const Scratch folder;
  const std::string job = "check --strategy reference --rows 8 --batch-size 4 ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"chek", "did you mean 'check'"},
      {job + "--wrold-size 2", "did you mean '--world-size'"},
      {job + "--world-size -1", "world_size must be at least 1"},
      {job + "--allow small-bach", "did you mean 'small-batch'"},
      {job + "--data examples/data", "not both"},
      {job + "--out /no/such/folder/x.json", "cannot write"},
      {job + "> /dev/full", "cannot write"},
      {"check missing.toml", "missing.toml: No such file"},
      {"check " + folder.write("a.toml", "rows = [8]\n\nbatch_size = 'x'\n"),
       "a.toml:3: batch_size must be"},
      {"check " + folder.write("b.toml", "batch_norm = true\n[scenario]\nrows = [8]\n"),
       "b.toml:1: batch_norm belongs under"},
      {"gate " + folder.write("c.toml", "expcet = []\n[scenario]\nrows = [8]\n"),
       "did you mean 'expect'"},
      {"plan --rows 8 --batch-size 4 --rank 1", "the last rank is 0"},
  };
  for (const auto& [arguments, message] : cases) {
    const Ran ran = run(arguments);
    BOOST_TEST(ran.status == 2, arguments);
    BOOST_TEST(contains(ran.err, message));
  }
}

BOOST_AUTO_TEST_CASE(out_is_written_whole_or_not_at_all) {
  const Scratch folder;
  const std::string job = folder.write("job.json", kSafe);
  const std::string out = folder.write("out.json", "earlier");
  BOOST_TEST(run(fmt::format("check {} --batch-size 0 --out {}", job, out)).status == 2);
  BOOST_TEST(read_text_file(out) == "earlier");
  BOOST_TEST(run(fmt::format("check {0} --out {0}", job)).status == 2);
  BOOST_TEST(read_text_file(job) == kSafe);
  BOOST_TEST(run(fmt::format("check {0} {0} --out {1}", job, out)).out == "");
  BOOST_TEST(run("check --format json " + out).lines().size() == 2U);
  BOOST_TEST(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 2);
}

BOOST_AUTO_TEST_CASE(data_is_counted_as_each_loader_takes_it) {
  const std::string job = "check --format json --world-size 4 --num-workers 2 --batch-size 64 ";
  const Ran shards = run(job + "--strategy hf-datasets --data 'examples/data/*.parquet'");
  BOOST_TEST(shards.status == 1);
  BOOST_TEST(shards.field("steps") == "[95,126,157,188]");
  BOOST_TEST(
      contains(shards.field("files"), R"({"path":"examples/data/shard-7.parquet","rows":8000})"));
  const Ran joined = run(
      job +
      "--strategy reference --data examples/data/*.parquet --data examples/data/shard-0.parquet");
  BOOST_TEST(contains(joined.field("scenario"), R"("rows":[36000,1000])"));
  BOOST_TEST(shell("cd tests && lockstep check --format json ../examples/uneven-shards.toml")
                 .field("steps") == shards.field("steps"));
}

BOOST_AUTO_TEST_CASE(without_a_strategy_each_is_shown) {
  const Ran ran = run("check --rows 8200 --num-workers 8 --batch-size 1024 --batch-norm");
  BOOST_TEST(ran.status == 3);
  BOOST_TEST(contains(ran.out, "reference         safe\n"));
  BOOST_TEST(contains(ran.out, "tzrec-legacy      unsafe   small-batch\n"));
}

BOOST_AUTO_TEST_CASE(plan_lists_intervals_by_rank_and_worker) {
  const std::string plan = "plan --format json --rows 13,13 --num-workers 2 --batch-size 4 ";
  BOOST_TEST(run(plan).field("intervals") == "[[[[0,0,8],[1,0,6]],[[0,8,13],[1,6,13]]]]");
  BOOST_TEST(run(plan + "--rank 0 --worker 1").field("intervals") == "[[[[0,8,13],[1,6,13]]]]");
  BOOST_TEST(run(plan + "--strategy torch-iterable --worker 0").field("intervals") ==
             "[[[[0,0,13,1,2],[1,1,12,1,2]]]]");
}

BOOST_AUTO_TEST_CASE(a_thousand_unlike_ranks_fit_one_screen) {
  std::string rows = "1000";
  for (int shard = 1; shard < 1024; ++shard)
    rows += fmt::format(",{}", 1000 + shard * 37 % 1024 * 10);
  const Ran ran =
      run("check --strategy webdataset --world-size 1024 --batch-size 8 --rows " + rows);
  BOOST_TEST(ran.out.starts_with("UNSAFE"));
  BOOST_TEST(std::ranges::count(ran.out, '\n') <= 45);
}

BOOST_AUTO_TEST_CASE(the_catalogue_passes_and_a_wrong_expectation_fails) {
  const Ran builtin = run("gate --catalogue --format json");
  BOOST_TEST(builtin.status == 0);
  BOOST_TEST(*builtin.json().find("passed")->as_whole() >= 20);
  BOOST_TEST(run("gate --format json catalogue").field("passed") == builtin.field("passed"));

  const auto gate = [](std::string_view scenario, std::string_view expect) {
    return run("gate -", fmt::format(R"({{"expect":[{}],"scenario":{}}})", expect, scenario))
        .status;
  };
  BOOST_TEST(gate(kUnsafe, R"("small-batch")") == 0);
  BOOST_TEST(gate(kUnsafe, "") == 1);
  BOOST_TEST(gate(kSafe, R"("small-batch")") == 1);
  BOOST_TEST(gate(R"({"strategy":"reference","rows":[8],"batch_size":4,"keep_rate":0.5})", "") ==
             1);
  BOOST_TEST(gate(kUnknown, "") == 2);
}

BOOST_AUTO_TEST_CASE(files_of_schema_1_open_whole) {
  const std::string folder = "tests/data/schema-1/";
  for (const Value& stored : table(folder + "results.jsonl")) {
    const std::string verb = stored.find("chunks") != nullptr ? "ring"
                             : stored.find("hash") != nullptr ? "simulate"
                                                              : "check";
    const Value now = run(verb + " --format json -", to_json(stored)).json();
    for (const Member& member : *stored.as_object())
      BOOST_TEST(field(now, member.name) != "(absent)", member.name);
    for (const char* name : {"scenario", "verdict", "steps", "unread"})
      BOOST_TEST(field(now, name) == field(stored, name));
  }
  BOOST_TEST(run("gate --format json " + folder + "gates").field("passed") == "2");
  BOOST_TEST(run("check --format json --strategy merlin --batch-size 1000 --manifest " + folder +
                 "manifest.json")
                 .field("steps") == "[36]");
  BOOST_TEST(
      contains(run("check -", R"({"schema":2,"rows":[1]})").err, "this release reads schema 1"));
}

BOOST_AUTO_TEST_CASE(users_text_stays_text) {
  const std::string gate = fmt::format(R"({{"name":"=<b>\"&\u001b","scenario":{}}})", kUnsafe);
  const Ran junit = run("gate --format junit -", gate);
  BOOST_TEST(contains(junit.out, R"(name="=&lt;b&gt;&quot;&amp;\x1b")"));
  BOOST_TEST(contains(junit.out, R"(tests="1" failures="1" errors="0")"));
  BOOST_TEST(contains(run("gate --format csv -", gate).out, "\n\"'=<b>\"\"&"));
  BOOST_TEST(run("gate -", gate).out.find('\x1b') == std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()
