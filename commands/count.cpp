#include <filesystem>
#include "commands/command.hpp"
#include "commands/state_file.hpp"
#include "reports/messages/assumptions.hpp"
#include "reports/messages/findings.hpp"
#include "reports/verbs/count_report.hpp"
#include "sim/base/error.hpp"
#include "sim/model/datasets/manifest.hpp"
#include "sim/model/scenario/reading.hpp"

namespace lockstep::commands {
namespace {

bool names_files(const Scenario& scenario) {
  return !(scenario.given & KeySet{Key::data, Key::manifest}).empty();
}

void note_repeats(const Dataset& data, Answer& answer) {
  if (!data.listed_twice.empty())
    answer.notes.push_back(
        "warning: " +
        reports::listed_twice_words(data.listed_twice.front(), std::ssize(data.listed_twice)));
}

Answer verify(const Request& request, const std::string& path) {
  if (request.options.word("state")) bad_input("give --verify or --state, not both");
  Answer answer;
  const Scenario& scenario = request.scenario;
  const Progress progress = request.host.progress("file");
  const Dataset manifest = read_manifest(path, scenario.rows_column);
  const ManifestChanges& changes = answer.keep(
      names_files(scenario) ? compare(manifest, read_dataset(scenario, "", progress))
                            : recount(manifest, std::filesystem::path(path).parent_path(),
                                      read_options(scenario), progress));
  answer.report = reports::verify_report(changes);
  answer.status = changes.files.empty() ? Status::ok : Status::unsafe;
  note_repeats(manifest, answer);
  return answer;
}

Answer answer_count(Request& request) {
  if (const auto manifest = request.options.word("verify")) return verify(request, *manifest);
  if (!names_files(request.scenario))
    bad_input("count needs files, folders or globs: `lockstep count train/`");

  StateFile state(request, "count " + to_json(to_value(request.scenario)));
  CountsSoFar so_far{.stop = request.host.catch_interrupts(),
                     .remembers = request.options.word("state").has_value()};
  state.load(so_far);
  so_far.save_work = state.saver(so_far);
  Answer answer;
  const Dataset& data =
      answer.keep(read_dataset(request.scenario, "", request.host.progress("file"), &so_far));
  state.save(so_far);

  answer.report = reports::count_report(data);
  answer.notes.push_back(reports::passed_over_words(data.passed_over));
  note_repeats(data, answer);
  if (data.uncounted == 0) return answer;
  answer.status = Status::unknown;
  answer.is_partial_manifest = true;
  answer.notes.emplace_back("the count was interrupted, so its manifest is not complete");
  return answer;
}

}  // namespace

Command count_command() {
  return {
      .name = "count",
      .summary = "Write the row counts of data files as a manifest",
      .example = "lockstep count 'train/shard-{000000..000146}.tar' --out train.csv",
      .paths = Command::Paths::data,
      .options =
          {{"verify", Option::Kind::word, "MANIFEST",
            "Say whether it still matches its files. With paths, also find files that it lacks"},
           state_option()},
      .run = answer_count};
}

}  // namespace lockstep::commands
