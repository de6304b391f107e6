#include "cli/session.hpp"
#include "reports/verbs/count_report.hpp"
#include "reports/wording/assumptions.hpp"

namespace lockstep::cli {
namespace {

Arguments with_paths_as_data(Arguments arguments) {
  std::vector<DataEntry>& data = arguments.flags.set(Key::data).data;
  if (!arguments.files.empty()) data.insert(data.begin(), std::exchange(arguments.files, {}));
  if (data.empty()) bad_input("count needs files, folders or globs: `lockstep count train/`");
  return arguments;
}

Status run(const Arguments& arguments) {
  Session session(with_paths_as_data(arguments));
  const Report report = count_report(session.flags().files, session.flags().passed_over);
  Session::note(passed_over_words(session.flags().passed_over));
  if (session.format() == Format::csv) {
    session.output().write(report.text());
  } else {
    session.print(report, Status::ok);
  }
  return session.finish();
}

}  // namespace

Verb count_verb() {
  return {.name = "count",
          .summary = "Write the row counts of data files as a manifest",
          .example = "lockstep count 'train/shard-{000000..000146}.tar' --out train.csv",
          .run = run,
          .takes_data = true};
}

}  // namespace lockstep::cli
