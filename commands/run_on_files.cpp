#include "commands/run_on_files.hpp"

#include "commands/output_file.hpp"
#include "reports/messages/assumptions.hpp"
#include "sim/base/text.hpp"
#include "sim/model/scenario/reading.hpp"

namespace lockstep::commands {
namespace {

void note(const std::string& line) {
  if (!line.empty()) fmt::print(stderr, "lockstep: {}\n", line);
}

class FileRun {
 public:
  /// Outputs are opened before any input, so that an input can be refused if it is one of them.
  FileRun(const Command& command, Request request, const std::string& out)
      : command_(command),
        request_(std::move(request)),
        output_(out),
        printer_(request_.format.value_or(reports::format_for(out)), command.name, writer(output_)),
        sweep_csv_(writer(output_)) {
    request_.format = printer_.format();
    request_.host.is_output = [this](const std::string& path) {
      return OutputFile(path).collides_with(output_);
    };
    if (printer_.format() == reports::Format::csv) request_.host.sweep_csv = &sweep_csv_;
    if (const auto path = request_.options.word("trace")) {
      request_.host.write_trace = writer(trace_.emplace(*path));
      if (trace_->collides_with(output_))
        bad_input("--trace names the file that the report goes to");
    }
  }

  Status run() {
    if (command_.paths == Command::Paths::gate_files || command_.paths == Command::Paths::script ||
        command_.paths == Command::Paths::data || command_.paths == Command::Paths::logs) {
      const bool is_script = command_.paths == Command::Paths::script && !request_.files.empty();
      print(command_.answer(request_), "", {is_script ? request_.files.front() : ""});
      may_have_missed_input_ = status_ == Status::bad_input;
    } else {
      answer_each_scenario();
    }
    printer_.finish();
    if (may_have_missed_input_) output_.require_no_data();
    if (is_partial_manifest_ && output_.would_replace_content()) {
      note(fmt::format("{} is left as it was", printable(output_.path())));
    } else {
      output_.commit();
    }
    if (!trace_ || answers_ == 0) return status_;
    if (may_have_missed_input_) trace_->require_no_data();
    trace_->commit();
    return status_;
  }

 private:
  static reports::Printer::Write writer(OutputFile& file) {
    return [&file](std::string_view text) { file.write(text); };
  }

  void answer_each_scenario() {
    const Listing inputs = scenario_files(std::exchange(request_.files, {}));
    ScenarioReader reader(std::exchange(request_.scenario, {}));
    note(reports::not_read_words(inputs.passed_over));
    const auto answer = [&](Document& document) {
      const bool one_of_many = inputs.files.size() > 1 || document.line != 0;
      const std::string place = one_of_many ? document.place() : "";
      const Origin origin = document.origin();
      try {
        Request request = request_;
        request.scenario = reader.read(document, request_.host.progress("file"));
        document.value = Value();  // The parsed document may be large, so free it now.
        at_line(document, 0, [&] {
          if (trace_ && answers_ > 0) bad_input("--trace takes one scenario, and has the first");
          if (request.options.word("state") && one_of_many) bad_input("--state takes one scenario");
          print(command_.answer(std::move(request)), place, origin);
        });
      } catch (const InputError& error) {
        if (!one_of_many && printer_.format() != reports::Format::github) throw;
        note(error.what());
        printer_.print_error(error.what(), place, origin);
        status_ = Status::bad_input;
        may_have_missed_input_ = true;
      }
      output_.flush();
    };
    for (const std::string& file : inputs.files) for_each_document(file, answer);
    if (Document no_keys{.value = Value(Object{})}; inputs.files.empty()) answer(no_keys);
  }

  void print(const Answer& answer, const std::string& place, const Origin& origin) {
    ++answers_;
    is_partial_manifest_ = answer.is_partial_manifest;
    printer_.print(answer.report, place, origin);
    output_.flush();
    for (const std::string& line : answer.notes) note(line);
    status_ = std::max(status_, answer.status);
    if (output_.is_standard_output() || answer.status == Status::ok || !answer.report.cases) return;
    // With the report in a file, a CI log would otherwise show a failure and no reason.
    for (const reports::Case& test : answer.report.cases()) {
      const std::string& name = test.name.empty() ? place : test.name;
      if (test.status != reports::Case::Status::passed)
        note(printable(name) + (name.empty() ? "" : ": ") + test.summary);
    }
  }

  const Command& command_;
  Request request_;
  OutputFile output_;
  std::optional<OutputFile> trace_;
  reports::Printer printer_;
  reports::SweepCsv sweep_csv_;
  Count answers_ = 0;
  Status status_ = Status::ok;
  bool is_partial_manifest_ = false;
  bool may_have_missed_input_ = false;  ///< A bad scenario may name a file that was never opened.
};

}  // namespace

Status run_on_files(const Command& command, Request request, const std::string& out) {
  return FileRun(command, std::move(request), out).run();
}

}  // namespace lockstep::commands
