#include "commands/command.hpp"
#include "commands/gate_cases.hpp"
#include "commands/output_file.hpp"
#include "commands/script_options.hpp"
#include "reports/formats/github.hpp"
#include "reports/messages/assumptions.hpp"
#include "reports/verbs/gate_report.hpp"

namespace lockstep::commands {
namespace {

std::vector<Document> documents_of(const Listing& inputs, bool with_catalogue) {
  std::vector<Document> documents;
  const auto keep = [&](Document& document) { documents.push_back(std::move(document)); };
  for (const std::string& file : inputs.files) for_each_document(file, keep);
  if (with_catalogue) {
    for (const EmbeddedFile& file : catalogue_files())
      for_each_document(file.text, std::string(file.name), keep);
  }
  if (documents.empty())
    bad_input(
        "gate has no cases: give it gate files, or folders of them. --catalogue runs the built-in "
        "examples");
  return documents;
}

explore::Hints hints_for_case(const GateCase& gate) {
  if (gate.passed() || gate.was_interrupted || !gate.program.empty()) return {};
  return explore::find_hints(gate.scenario, gate.judgement,
                             explore::retry_with(gate.runner, gate.seeds));
}

explore::Replay replay_of_case(const GateCase& gate) {
  return explore::replay_with(gate.runner, gate.scenario, gate.policy, gate.seeds);
}

constexpr reports::CaseExtras kCaseExtras{hints_for_case, replay_of_case};

Answer answer_gate(Request& request) {
  if (request.files.empty() && !request.scenario.given.empty())
    bad_input(
        "gate takes scenario flags only with files; to judge one scenario, use `lockstep check`");
  std::optional<OutputFile> summary;
  if (const auto path = request.options.word("summary")) {
    if (request.host.is_output(*path))
      bad_input("--summary names the file that the report goes to");
    summary.emplace(*path);
  }
  const Policy policy = request.options.policy();
  const Listing inputs = scenario_files(request.files);
  ScenarioReader reader(std::move(request.scenario));
  // Until the files are read, a signal ends the program, which may be waiting for standard input.
  std::vector<Document> documents = documents_of(inputs, request.options.flag("catalogue"));
  const std::atomic<bool>* stop = request.host.catch_interrupts();
  GatePrograms programs(request, reader.flags(), stop);
  GateResult result{.not_read = inputs.passed_over};
  for (Document& document : documents)
    result.cases.push_back(
        run_gate_case(std::exchange(document, {}), reader, programs, policy, stop));

  Answer answer{.status = result.has_bad_input() ? Status::bad_input : status_of(result.verdict())};
  const std::string headline = reports::gate_headline(result);
  if (request.format == reports::Format::github) answer.notes.push_back(headline);
  if (request.format == reports::Format::junit || request.format == reports::Format::csv ||
      request.format == reports::Format::github)
    answer.notes.push_back(reports::not_read_words(result.not_read));
  for (const GateCase& gate : result.cases) answer.notes.push_back(gate.error);
  answer.report = reports::gate_report(answer.keep(std::move(result)), kCaseExtras);
  if (summary) {
    // A failing case searches for hints, so the summary and the report share one list.
    const std::vector<reports::Case>& cases = answer.keep(answer.report.cases());
    answer.report.cases = [&cases] { return cases; };
    summary->write(reports::github_summary(headline, cases));
    if (answer.status == Status::bad_input) summary->require_no_data();
    summary->commit();
  }
  return answer;
}

}  // namespace

Command gate_command() {
  return {.name = "gate",
          .summary = "Judge a folder of jobs in CI",
          .example = "lockstep gate jobs/ --out lockstep.xml",
          .paths = Command::Paths::gate_files,
          .subjects = {Subject::job, Subject::ring},
          .options = with_script_options(
              {{.name = "run_commands",
                .help = "Let gate files start the scripts and commands that they name"},
               {.name = "catalogue", .help = "Run the built-in cases, which are real incidents"},
               {"summary", Option::Kind::word, "FILE",
                "Also write a summary there in Markdown, for a GitHub job"}}),
          .run = answer_gate};
}

}  // namespace lockstep::commands
