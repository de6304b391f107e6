#include "reports/messages/sweep.hpp"
#include "commands/command.hpp"
#include "commands/script_campaign.hpp"
#include "commands/script_options.hpp"
#include "commands/state_file.hpp"
#include "reports/verbs/sweep_report.hpp"
#include "sim/base/error.hpp"

namespace lockstep::commands {
namespace {

explore::SweepRequest grid_of(const Options& options) {
  if (options.flag("simulate") && options.flag("ring"))
    bad_input("give --simulate or --ring, not both");
  const Runner by = options.flag("simulate") ? Runner::simulate
                    : options.flag("ring")   ? Runner::ring
                                             : Runner::check;
  return {.vary = options.words("vary"),
          .every_row_count = options.flag("every_row_count"),
          .every_restart = options.flag("every_restart"),
          .method = {by, options.flag("promises"), options.policy()}};
}

explore::Sweep sweep_of(const Request& request) {
  const explore::SweepRequest grid = grid_of(request.options);
  if (!request.options.word("run")) return {request.scenario, grid};
  if (grid.every_row_count || grid.every_restart || grid.method.by != Runner::check ||
      grid.method.promises)
    bad_input(
        "--run takes none of --every-row-count, --every-restart, --simulate, --ring and "
        "--promises");
  return explore::Sweep(script_command_of(request));
}

/// Everything beside the options that decides what a sweep keeps.
std::string work_of(const explore::Sweep& sweep, const Request& request, bool for_page) {
  if (!request.options.word("state")) return "";
  std::string work = fmt::format("sweep {} {} {}", for_page, request.host.sweep_csv != nullptr,
                                 to_json(to_value(request.scenario)));
  if (sweep.script()) return work + named_files(sweep.script()->base().command);
  for (const explore::Axis& axis : sweep.grid().axes()) {
    for (Count index = 0; axis.names_files() && index < axis.size(); ++index) {
      Scenario counted;
      axis.apply(index, counted);
      work += to_json(to_value(counted));
    }
  }
  return work;
}

explore::SweepResult judge_points(const explore::Sweep& sweep, const Request& request) {
  const Host& host = request.host;
  explore::SweepOptions options{
      .threads = request.options.whole("threads").value_or(0),
      .executor = host.executor,
      .progress = host.progress("point"),
      .for_page = request.format.value_or(reports::Format::html) == reports::Format::html};
  StateFile state(request, work_of(sweep, request, options.for_page),
                  sweep.script() ? sweep.script()->base().inputs : nullptr);
  explore::SweepResult result = explore::empty_result(sweep, options.for_page);
  state.load(result);
  if (host.sweep_csv != nullptr) {
    options.each_point = host.sweep_csv->rows_of(sweep, state.row_keeper());
    state.replay_rows([&](std::string_view rows) { host.sweep_csv->write(rows); });
  }
  options.stop = host.catch_interrupts();
  options.save_work = state.saver(result);
  explore::continue_sweep(sweep, options, result);
  state.save(result);
  return result;
}

Answer answer_sweep(Request& request) {
  Answer answer;
  const explore::Sweep& sweep = answer.keep(sweep_of(request));
  const explore::SweepResult& result = answer.keep(judge_points(sweep, request));
  answer.report = reports::sweep_report(sweep, result);
  answer.report.csv = [&result] {
    return result.interrupted ? "# interrupted\n" : "";
  };  // The CSV rows were streamed during the sweep.
  answer.status = status_of(result.verdict());
  if (result.tally.verdicts[explore::PointVerdict::skipped] == sweep.grid().points()) {
    answer.status = Status::bad_input;
    answer.notes.emplace_back(
        "every point was skipped: no shape divides global_batch, or the job has no step to restart "
        "after");
  }
  if (result.tally.invalid.empty()) return answer;
  answer.status = Status::bad_input;
  answer.notes.push_back(reports::invalid_points_line(result.tally));
  return answer;
}

}  // namespace

Command sweep_command() {
  return {
      .name = "sweep",
      .summary = "Judge a job at many shapes, data sizes or restarts",
      .example =
          "lockstep sweep --strategy tzrec-legacy --rows 100000 --batch-norm \\\n"
          "    --vary world_size=1..16 --vary batch_size=8..512:8\n"
          "  lockstep sweep --run 'train.py --rows {rows}' --vary world_size=2..4 --vary "
          "rows=60..68",
      .subjects = {Subject::job, Subject::ring},
      .options = with_script_options(
          {{"vary", Option::Kind::words, "KEY=VALUES",
            "An axis: 1,2,4 or 1..64 or 8..512:8, for any key. Varying rows sets the size "
            "of the last source"},
           {.name = "every_row_count",
            .help = "Try each size that the data may grow to, until the batches begin to repeat"},
           {.name = "every_restart",
            .help = "Kill the job after each optimizer step in turn, and resume it in the "
                    "shape of its first restart"},
           {.name = "simulate", .help = "Simulate each point, in place of checking it"},
           {.name = "ring", .help = "Each point is a ring all-reduce"},
           {.name = "promises", .help = "Also hold each point to its strategy's promises"},
           {"threads", Option::Kind::whole, "N",
            "Threads in each process (default: one for each core)", 1, kMaxThreads},
           state_option(),
           run_option()}),
      .run = answer_sweep};
}

}  // namespace lockstep::commands
