#include "cli/session.hpp"

#include "cli/progress_line.hpp"
#include "reports/wording/assumptions.hpp"
#include "sim/scenario/reading.hpp"
#include "sim/support/text.hpp"

namespace lockstep::cli {
namespace {

Format chosen_format(const Arguments& arguments) {
  const auto name = arguments.text("--format");
  return name ? named<Format>("format", *name) : format_for(arguments.text("--out").value_or(""));
}

}  // namespace

Session::Session(const Arguments& arguments)
    : inputs_(scenario_files(arguments.files)),
      output_(arguments.text("--out").value_or("")),
      printer_(chosen_format(arguments), arguments.verb,
               [this](std::string_view text) { output_.write(text); }),
      flags_(arguments.flags) {
  count_rows(flags_, "", progress_line("file"));
}

void Session::for_each_document(const DocumentVisitor& visit) const {
  for (const std::string& file : inputs_.files) lockstep::for_each_document(file, visit);
}

void Session::note(const std::string& words) {
  if (!words.empty()) fmt::print(stderr, "lockstep: {}\n", words);
}

void Session::for_each_scenario(const std::function<void(Scenario)>& answer) {
  if (inputs_.files.empty()) return answer(flags_);
  note(not_read_words(inputs_.passed_over));
  for_each_document([&](Document& document) {
    const bool one_of_many = inputs_.files.size() > 1 || document.line != 0;
    place_ = one_of_many ? document.place() : "";
    try {
      Scenario scenario = read_scenario(document, flags_, progress_line("file"));
      document.value = Value();  // It may be large.
      at_line(document, 0, [&] { answer(std::move(scenario)); });
    } catch (const InputError& error) {
      if (!one_of_many) throw;
      note(error.what());
      printer_.print_error(error.what(), place_);
      status_ = Status::bad_input;
    }
    output_.flush();
  });
}

void Session::print(const Report& report, Status status) {
  printer_.print(report, place_);
  status_ = std::max(status_, status);
  if (output_.is_standard_output() || status == Status::ok || !report.cases) return;
  // With the report in a file, a CI log would otherwise show a failure and no reason.
  for (const Case& test : report.cases()) {
    const std::string& name = test.name.empty() ? place_ : test.name;
    if (test.status != Case::Status::passed)
      fmt::print(stderr, "lockstep: {}{}{}\n", printable(name), name.empty() ? "" : ": ",
                 test.summary);
  }
}

Status Session::finish() {
  printer_.finish();
  if (status_ == Status::bad_input) output_.require_no_data();
  output_.commit();
  return status_;
}

}  // namespace lockstep::cli
