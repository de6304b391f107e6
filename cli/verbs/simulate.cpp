#include "cli/progress_line.hpp"
#include "cli/session.hpp"
#include "reports/formats/trace.hpp"
#include "reports/verbs/simulate_report.hpp"

namespace lockstep::cli {
namespace {

SimulationResult simulate_traced(const Job& job, SimulationOptions options, OutputFile& file) {
  TraceWriter trace([&](std::string_view text) { file.write(text); });
  options.tracer = [&](const Span& span) { trace.add(span); };
  SimulationResult result = simulate(job, options);
  if (const Count left_out = trace.finish(); left_out > 0) {
    fmt::print(stderr, "lockstep: the trace has the first {} spans and the end; {} are left out\n",
               TraceWriter::kMostSpans, left_out);
  }
  return result;
}

Status run(const Arguments& arguments) {
  const Policy policy = arguments.policy();
  const std::optional<Count> seeds = arguments.whole("--seeds", 1, kMaxSeeds);
  std::optional<OutputFile> trace;  // Before the session, which begins to read.
  if (const auto path = arguments.text("--trace")) trace.emplace(*path);
  Session session(arguments);
  if (trace && trace->collides_with(session.output()))
    bad_input("--trace names the file that the report goes to");
  bool traced = false;
  session.for_each_scenario([&](Scenario scenario) {
    if (trace && std::exchange(traced, true))
      bad_input("--trace takes one scenario, and has the first");
    const Job job(std::move(scenario));
    const SimulationResult result = [&] {
      const SimulationOptions options{
          policy, seeds, progress_line(seeds_to_play(job, seeds) > 1 ? "seed" : "step")};
      return trace ? simulate_traced(job, options, *trace) : simulate(job, options);
    }();
    session.print(simulate_report(job, result), result.judgement.verdict());
  });
  const Status status = session.finish();
  if (!traced) return status;
  if (status == Status::bad_input) trace->require_no_data();
  trace->commit();
  return status;
}

}  // namespace

Verb simulate_verb() {
  return {
      .name = "simulate",
      .summary = "Play the job: ranks, workers, sessions, checkpoints, restarts and faults",
      .example =
          R"(lockstep simulate --strategy torch-sampler --rows 1000 --batch-size 8 --restarts '[{"after_steps":9,"world_size":2}]')",
      .subjects = {Subject::job},
      .options = {{"--seeds", "N",
                   fmt::format("Play so many seeds, from --seed upward, and give the odds of a "
                               "failure (default: {} where chance can decide the outcome, else 1)",
                               kDefaultSeeds)},
                  {"--trace", "FILE", "Write a timeline that Perfetto opens"}},
      .run = run};
}

}  // namespace lockstep::cli
