// Long work that is interrupted goes on to the bytes of an unbroken run.
#include <filesystem>

#include "commands/run_on_files.hpp"
#include "sim/base/text.hpp"
#include "sim/model/scenario/flags.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/program.hpp"

namespace lockstep::test {
namespace {

using commands::Status;
using Given = std::vector<std::pair<std::string, std::string>>;

/// Runs a verb in this process, and interrupts it at its `stop_at`-th report of progress.
Status run_until(const std::string& verb, const Scenario& keys, const Given& options,
                 const std::string& out, Count stop_at = kMaxCount) {
  const commands::Command& command = commands::command_named(verb);
  std::atomic<bool> stop = false;
  commands::Request request{.scenario = keys};
  for (const auto& [name, text] : options)
    request.options.add(*std::ranges::find(command.options, name, &commands::Option::name),
                        parse_number(text), name);
  request.host.catch_interrupts = [&] { return &stop; };
  request.host.progress = [&](const std::string&) {
    return [&](Count, Count) { stop = --stop_at <= 0; };
  };
  return commands::run_on_files(command, std::move(request), out);
}

void compare_with_unbroken(const std::string& verb, const Scenario& keys, Given options,
                           const std::string& extension) {
  const Scratch scratch;
  const std::string out = scratch.path("out." + extension);
  const Status unbroken = run_until(verb, keys, options, out);
  const std::string bytes = bytes_of(out);

  options.emplace_back("state", scratch.path("state"));
  for (const char* threads : {"1", "12"}) {
    if (verb != "count") options.emplace_back("threads", threads);
    std::filesystem::remove(out);
    BOOST_TEST((run_until(verb, keys, options, out, 3) != Status::ok));
    BOOST_TEST(contains(lowercase(bytes_of(out)),
                        extension == "json" ? R"("interrupted":true)" : "interrupted"));
    BOOST_TEST((bytes_of(out) != bytes));
  }
  BOOST_TEST((run_until(verb, keys, options, out) == unbroken));
  BOOST_TEST((bytes_of(out) == bytes), verb << " " << extension);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(state_test)

BOOST_AUTO_TEST_CASE(a_sweep_goes_on_in_every_format) {
  for (const char* extension : {"txt", "json", "csv", "html", "xml"}) {
    compare_with_unbroken(
        "sweep",
        scenario("'strategy':'tzrec-legacy','rows':[10000],'batch_norm':true,'global_batch':5040"),
        {{"vary", "world_size=1..40"}, {"vary", "batch_size=1..60"}}, extension);
  }
}

BOOST_AUTO_TEST_CASE(a_campaign_goes_on_with_its_failures) {
  compare_with_unbroken("fuzz", scenario("'scheme':'truncate'"), {{"cases", "3000"}}, "json");
}

BOOST_AUTO_TEST_CASE(a_nightly_campaign_reaches_new_cases) {
  const Scratch scratch;
  const std::string command = "fuzz --format json --state " + scratch.path("state");
  run(command + " --cases 100");
  BOOST_TEST(run(command + " --cases 300").out == run("fuzz --format json --cases 300").out);
  BOOST_TEST(std::stoll(run(command + " --cases 5").field("cases")) == 300);
}

BOOST_AUTO_TEST_CASE(a_count_goes_on_and_a_part_of_one_is_no_manifest) {
  const Scratch scratch;
  for (int file = 0; file < 400; ++file) scratch.write(fmt::format("d/{}.jsonl", file), "{}\n");
  Scenario data;
  data.set(Key::data).data = {{scratch.path("d")}};
  for (const char* extension : {"csv", "json"}) {
    compare_with_unbroken("count", data, {}, extension);
    const std::string part = scratch.path(std::string("part.") + extension);
    BOOST_TEST((run_until("count", data, {}, part, 3) == Status::unknown));
    BOOST_TEST(contains(run("check --strategy exact --batch-size 1 --manifest " + part).err,
                        "was interrupted"));
    run_until("count", data, {}, part);
    const std::string whole = bytes_of(part);
    BOOST_TEST((run_until("count", data, {}, part, 3) == Status::unknown));
    BOOST_TEST(bytes_of(part) == whole);
  }

  const std::string command = "count " + scratch.path("d") + " --state " + scratch.path("state");
  run(command);
  scratch.write("d/7.jsonl", "{}\n{}\n");
  BOOST_TEST(contains(run(command).out, "/7.jsonl,2"));
}

BOOST_AUTO_TEST_CASE(a_signal_ends_a_sweep_with_what_it_has) {
  const Scratch scratch;
  // The first row of CSV shows that the sweep has begun.
  const Ran ran =
      shell(fmt::format("cd {}; lockstep sweep --strategy exact --batch-size 8 --vary "
                        "rows=100..1000000000000 --format csv --state s >out & "
                        "until [ -s out ]; do sleep 0.01; done; kill -TERM $!; wait $!",
                        scratch.path()));
  BOOST_TEST(ran.status == 3);
  BOOST_TEST(bytes_of(scratch.path("out")).ends_with("# interrupted\n"));
  BOOST_TEST(std::filesystem::exists(scratch.path("s")));
}

BOOST_AUTO_TEST_CASE(a_killed_sweep_or_campaign_goes_on_from_its_last_save) {
  for (const char* work : {"sweep --strategy exact --batch-size 8 --vary rows=100..1000000000000",
                           "fuzz --cases 1000000000000"}) {
    const Scratch scratch;
    shell(
        fmt::format("cd {}; lockstep {} --state s & until [ -s s ]; do sleep 0.05; done; "
                    "kill -KILL $!; wait",
                    scratch.path(), work));
    const std::string saved = bytes_of(scratch.path("s"));
    BOOST_TEST((!contains(saved, R"("drawn_cases":0,)") && !contains(saved, R"("verdicts":{},)")));
    const Ran again = shell(fmt::format(
        "cd {}; cp s first; lockstep {} --state s & while cmp -s s first && kill -0 $!; do sleep "
        "0.05; done; kill $!; wait $!",
        scratch.path(), work));
    BOOST_TEST(again.status == 3, again.err);
  }
}

BOOST_AUTO_TEST_CASE(a_hangup_does_not_end_a_sweep_under_nohup) {
  const Scratch scratch;
  const Ran ran =
      shell(fmt::format("cd {}; nohup lockstep sweep --strategy exact --batch-size 8 --vary "
                        "rows=100..1000000 --format csv >out & "
                        "until [ -s out ]; do sleep 0.01; done; kill -HUP $!; wait $!",
                        scratch.path()));
  BOOST_TEST(ran.status == 0);
}

BOOST_AUTO_TEST_CASE(an_interrupted_gate_reports_what_it_has_and_does_not_pass) {
  const Scratch scratch;
  const std::string job = "[scenario]\nstrategy = 'exact'\nrows = [100]\nbatch_size = 8\n";
  scratch.write("a.toml", job);
  scratch.write("b.toml", "run = 'sweep'\nvary = 'rows=100..1000000000000'\n" + job);
  scratch.write("c.toml", job);
  const Ran ran = shell(fmt::format(
      "cd {}; lockstep gate . --out out.xml & until [ $(cut -d' ' -f14 /proc/$!/stat) -gt 20 ]; do "
      "sleep 0.02; done; kill $!; wait $!",
      scratch.path()));
  BOOST_TEST(ran.status == 3);
  BOOST_TEST(contains(bytes_of(scratch.path("out.xml")), R"(tests="3" failures="2")"));
}

BOOST_AUTO_TEST_CASE(a_gate_with_no_cases_is_bad_input) {
  BOOST_TEST(contains(run("gate").err, "--catalogue"));
  for (const char* words : {"gate", "gate ''", "gate -"}) BOOST_TEST(run(words).status == 2);
}

BOOST_AUTO_TEST_CASE(stored_states_of_version_1_are_taken_up) {
  const Scratch scratch;
  const auto go_on = [&](const std::string& name, const std::string& command) {
    scratch.write(name, bytes_of(project_path("tests/data/state-1/" + name)));
    return run(command + " --format json --state " + scratch.path(name));
  };
  BOOST_TEST(go_on("fuzz.state", "fuzz --cases 5").field("cases") == "100");
  const std::string sweep =
      "sweep --strategy reference --batch-size 8 --batch-norm --vary rows=8..40";
  BOOST_TEST(go_on("sweep.state", sweep).out == run(sweep + " --format json").out);
  BOOST_TEST(go_on("count.state", "count examples/data").status == 0);
}

BOOST_AUTO_TEST_CASE(a_damaged_or_foreign_state_is_refused_and_kept) {
  const Scratch scratch;
  const std::string state = scratch.path("state");
  const std::string command =
      "sweep --strategy exact --batch-size 8 --vary rows=100..200 --state " + state;
  BOOST_TEST(run(command).status == 0);
  const std::string whole = bytes_of(state);
  for (const std::string& other : {command + " --world-size 2", command + " --deny small-batch",
                                   "fuzz --cases 1 --state " + state})
    BOOST_TEST(contains(run(other).err, "another command"));
  BOOST_TEST(contains(run(command + " --out " + state).err, "the report goes to"));
  BOOST_TEST(bytes_of(state) == whole);

  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  for (const std::string& damaged :
       {flipped, whole.substr(0, whole.size() - 3), whole.substr(0, 50), std::string("name,rows\n"),
        std::string()}) {
    scratch.write("state", damaged);
    BOOST_TEST(contains(run(command).err, "damaged"));
    BOOST_TEST(bytes_of(state) == damaged);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
