#include "commands/command.hpp"
#include "reports/formats/trace.hpp"
#include "reports/verbs/simulate_report.hpp"

namespace lockstep::commands {
namespace {

Answer answer_simulate(Request& request) {
  Answer answer;
  const Job& job = answer.keep(Job(std::move(request.scenario)));
  simulate::SimulationOptions options{request.options.policy(), request.options.whole("seeds")};
  options.progress =
      request.host.progress(simulate::seeds_to_run(job, options.seeds) > 1 ? "seed" : "step");
  std::optional<reports::TraceWriter> trace;
  if (request.host.write_trace) {
    trace.emplace(request.host.write_trace);
    options.tracer = [&](const simulate::Span& span) { trace->add(span); };
  }
  const simulate::SimulationResult& result = answer.keep(simulate::simulate_job(job, options));
  if (const Count left_out = trace ? trace->finish() : 0; left_out > 0) {
    answer.notes.push_back(
        fmt::format("the trace has the first {} spans and the end; {} are left out",
                    reports::TraceWriter::kMostSpans, left_out));
  }
  const auto& help = answer.keep(reports::SimulationHelp{
      explore::lazy_hints(job.scenario(), result.judgement, Runner::simulate, result.seeds_run),
      [&job, &result] { return explore::way_out(job, result.judgement.policy); }});
  answer.report = reports::simulate_report(job, result, help);
  answer.status = status_of(result.judgement.verdict());
  return answer;
}

}  // namespace

Command simulate_command() {
  return {
      .name = "simulate",
      .summary = "Simulate the job: ranks, workers, sessions, checkpoints, restarts and faults",
      .example =
          R"(lockstep simulate --strategy torch-sampler --rows 1000 --batch-size 8 --restarts '[{"after_steps":9,"world_size":2}]')",
      .subjects = {Subject::job},
      .options = {{"seeds", Option::Kind::whole, "N",
                   fmt::format("Simulate so many seeds, from --seed upward, and give the odds of a "
                               "failure (default: {} where chance can decide the outcome, else 1)",
                               simulate::kDefaultSeeds),
                   1, simulate::kMaxSeeds},
                  {"trace", Option::Kind::word, "FILE", "Write a timeline that Perfetto opens"}},
      .run = answer_simulate};
}

}  // namespace lockstep::commands
