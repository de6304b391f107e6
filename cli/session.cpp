#include "cli/session.hpp"

#include <filesystem>

#include "cli/progress_line.hpp"
#include "sim/scenario/reading.hpp"
#include "sim/support/text.hpp"

namespace lockstep::cli {
namespace {

std::vector<std::string> with_folders_opened(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code missing;
    if (std::filesystem::is_directory(path, missing)) {
      std::ranges::move(scenario_files(path), std::back_inserter(files));
    } else {
      files.push_back(path);
    }
  }
  return files;
}

Format chosen_format(const Arguments& arguments) {
  const auto name = arguments.text("--format");
  return name ? named<Format>("format", *name) : format_for(arguments.text("--out").value_or(""));
}

}  // namespace

Session::Session(const Arguments& arguments)
    : files_(with_folders_opened(arguments.files)),
      output_(arguments.text("--out").value_or(""), files_),
      printer_(chosen_format(arguments), arguments.verb,
               [this](std::string_view text) { output_.write(text); }),
      flags_(arguments.flags) {
  output_.spare(flags_.manifest);
  count_rows(flags_, "", progress_line("file"));
  for (const DataFile& file : flags_.files) output_.spare(file.path);
}

void Session::for_each_document(const DocumentVisitor& visit) const {
  for (const std::string& file : files_) lockstep::for_each_document(file, visit);
}

void Session::for_each_scenario(const std::function<void(Scenario)>& answer) {
  if (files_.empty()) return answer(flags_);
  for_each_document([&](Document& document) {
    const bool one_of_many = files_.size() > 1 || document.line != 0;
    place_ = one_of_many ? document.place() : "";
    try {
      Scenario scenario = read_scenario(document, flags_, progress_line("file"));
      document.value = Value();  // It may be large.
      at_line(document, 0, [&] { answer(std::move(scenario)); });
    } catch (const InputError& error) {
      if (!one_of_many) throw;
      fmt::print(stderr, "lockstep: {}\n", error.what());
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
  output_.commit();
  return status_;
}

}  // namespace lockstep::cli
