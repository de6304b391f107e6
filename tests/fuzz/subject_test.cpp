// Real processes: the example planner, with defects planted in its text.
#include "reports/messages/words.hpp"
#include "tests/support/program.hpp"

using namespace lockstep;
using namespace lockstep::reports;
using namespace lockstep::test;

namespace {

Ran fuzz(const std::string& command, const std::string& flags = "--cases 3000") {
  return run(fmt::format("fuzz --format json --subject {} {}", shell_command({command}), flags));
}

std::string planted(const Scratch& folder, const std::string& sound, const std::string& flawed) {
  std::string text = bytes_of(project_path("examples/subject.py"));
  const std::size_t at = text.find(sound);
  BOOST_REQUIRE(at != text.npos);
  return "python3 " + folder.write("subject.py", text.replace(at, sound.size(), flawed));
}

std::string first_failure(const Ran& ran, std::string_view name) {
  const Value result = ran.json();
  const Array& failures = *result.find("failures")->as_array();
  return failures.empty() ? "(none)" : field(failures[0], name);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(subject_test)

BOOST_AUTO_TEST_CASE(sound_subjects_raise_no_alarm) {
  BOOST_TEST(fuzz("python3 examples/subject.py", "--cases 2000").status == 0);
  BOOST_TEST(fuzz("lockstep plan --format json -", "--cases 500").status == 0);
}

BOOST_AUTO_TEST_CASE(rare_defects_are_caught_shrunk_and_replayed) {
  const Scratch folder;
  const std::string line = "next_row[source] += share";
  const Ran wide = fuzz(planted(folder, line, line + " - (workers == 64 and share > 0)"));
  BOOST_TEST(first_failure(wide, "id") == R"("no-repeats")");
  BOOST_TEST(
      first_failure(wide, "scenario") ==
      R"({"rows":[2],"world_size":2,"num_workers":64,"batch_size":1,"mode":"train","drop_last":false,"min_batch_size":0})");
  const std::string replay = first_failure(wide, "replay");
  BOOST_TEST(shell(replay.substr(1, replay.size() - 2)).status == 1);

  BOOST_TEST(fuzz(planted(folder, "sum(rows) // ranks", "int(sum(rows) / ranks)")).status == 1);
  const std::string three_at_once =
      " - (job['mode'] == 'eval' and 0 in rows[1:-1] and sum(rows) % (ranks * workers * batch) == "
      "1 and share > 0)";
  BOOST_TEST(fuzz(planted(folder, line, line + three_at_once)).status == 1);
}

BOOST_AUTO_TEST_CASE(a_promise_can_be_waived) {
  const Scratch folder;
  const std::string halves =
      planted(folder, "reader.append([source, start, start + count])",
              "reader += [[source, start, start + 1], [source, start + 1, start + count]]");
  BOOST_TEST(first_failure(fuzz(halves, "--cases 100"), "id") == R"("one-interval")");
  BOOST_TEST(fuzz(halves, "--cases 100 --allow one-interval").status == 0);
}

BOOST_AUTO_TEST_CASE(a_subject_may_give_its_own_batches) {
  const auto answering = [](const std::string& batches) {
    return first_failure(
        fuzz(R"(read line; echo '{"intervals":[[[[0,0,5]]]],"batches":[)" + batches + "]}'",
             "--replay --rows 5 --batch-size 4 --min-batch-size 2"),
        "id");
  };
  BOOST_TEST(answering("[[4,1]]") == "(none)");
  BOOST_TEST(answering("[[4,1],[1,1]]") == R"("min-batch")");
  BOOST_TEST(answering("[[3,1]]") == R"("few-unread")");
  BOOST_TEST(answering("[[4,2]]") == R"("subject-error")");
}

BOOST_AUTO_TEST_CASE(a_subject_that_misbehaves_is_reported) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"echo 'no such model' >&2; exit 7",
       "exited with status 7 without an answer. Its last line on standard error was 'no such "
       "model'"},
      {"while read line; do echo '{\"intervals\":3}'; done", "expected a list of ranks"},
      {"yes", "floods its output"},
      {"cat /dev/zero", "floods its output"},
  };
  for (const auto& [command, message] : cases) {
    const Ran ran = fuzz(command);
    BOOST_TEST(first_failure(ran, "id") == R"("subject-error")");
    BOOST_TEST(contains(first_failure(ran, "message"), message));
  }
}

BOOST_AUTO_TEST_CASE(a_silent_subject_leaves_no_process) {
  const Scratch folder;
  const std::string pid_file = folder.path("pid");
  const Ran ran =
      fuzz("sleep 1000 & echo $! > " + pid_file + "; wait", "--subject-timeout 1 --threads 1");
  BOOST_TEST(contains(first_failure(ran, "message"), "gave no answer in 1 s"));
  const std::string pid = std::to_string(std::stoi(bytes_of(pid_file)));
  // It is gone, or dead and waiting for whoever adopted it.
  BOOST_TEST(shell("for try in 1 2 3 4 5; do grep -qs ') [RS] ' /proc/" + pid +
                   "/stat || exit 0; sleep 1; done; exit 1")
                 .status == 0);
}

BOOST_AUTO_TEST_SUITE_END()
