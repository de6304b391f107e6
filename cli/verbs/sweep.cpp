#include "cli/progress_line.hpp"
#include "cli/session.hpp"
#include "reports/formats/sweep_csv.hpp"
#include "reports/verbs/sweep_report.hpp"
#include "reports/wording/sweep_words.hpp"

namespace lockstep::cli {
namespace {

SweepRequest request_of(const Arguments& arguments) {
  if (arguments.has("--simulate") && arguments.has("--ring"))
    bad_input("give --simulate or --ring, not both");
  const Runner by = arguments.has("--simulate") ? Runner::simulate
                    : arguments.has("--ring")   ? Runner::ring
                                                : Runner::check;
  return {.vary = arguments.all("--vary"),
          .every_row_count = arguments.has("--every-row-count"),
          .method = {by, arguments.has("--promises"), arguments.policy()}};
}

Status run(const Arguments& arguments) {
  const SweepRequest request = request_of(arguments);
  const Count threads = arguments.whole("--threads", 1, kMaxThreads).value_or(0);
  Session session(arguments);
  const bool as_csv = session.format() == Format::csv;
  SweepCsv csv([&](std::string_view text) { session.output().write(text); });
  Status status = Status::ok;
  session.for_each_scenario([&](const Scenario& scenario) {
    const Sweep sweep(scenario, request);
    const SweepResult result =
        run_sweep(sweep, {.threads = threads,
                          .crew = arguments.crew,
                          .progress = progress_line("point"),
                          .each_point = as_csv ? csv.rows_of(sweep) : PointVisitor(),
                          .heat_maps = session.format() == Format::html});
    status = std::max(status, status_of(result.tally.verdict()));
    if (!as_csv) session.print(sweep_report(sweep, result), result.tally.verdict());
    if (result.tally.invalid.empty()) return;
    status = Status::bad_input;
    session.output().flush();
    fmt::print(stderr, "lockstep: {}\n", invalid_points_line(result.tally));
  });
  return std::max(session.finish(), status);
}

}  // namespace

Verb sweep_verb() {
  return {
      .name = "sweep",
      .summary = "Judge a grid of scenarios in parallel",
      .example =
          "lockstep sweep --strategy tzrec-legacy --rows 100000 --batch-norm \\\n"
          "    --vary world_size=1..16 --vary batch_size=8..512:8",
      .subjects = {Subject::job, Subject::ring},
      .options = {{"--vary", "KEY=VALUES",
                   "An axis: 1,2,4 or 1..64 or 8..512:8, for any key. Varying rows sets the size "
                   "of the last source"},
                  {"--every-row-count", "",
                   "Vary the last source's size over one whole period, upward from today's"},
                  {"--simulate", "", "Play each point, in place of checking it"},
                  {"--ring", "", "Each point is a ring all-reduce"},
                  {"--promises", "", "Also hold each point to its strategy's promises"},
                  {"--threads", "N", "Threads in each process (default: one for each core)"}},
      .run = run};
}

}  // namespace lockstep::cli
