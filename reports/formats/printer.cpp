#include "reports/formats/printer.hpp"

#include <filesystem>

#include "reports/formats/github.hpp"
#include "reports/formats/junit.hpp"
#include "reports/messages/escapes.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

std::string json_line(const Report& report) {
  JsonWriter json;
  json.object([&] {
    json.field("schema", Count{1});
    report.json(json);
  });
  return json.take() + '\n';
}

}  // namespace

Format format_for(const std::string& path) {
  const std::string extension = lowercase(std::filesystem::path(path).extension().string());
  if (extension == ".json" || extension == ".jsonl") return Format::json;
  if (extension == ".xml" || extension == ".junit") return Format::junit;
  if (extension == ".html" || extension == ".htm") return Format::html;
  return extension == ".csv" ? Format::csv : Format::text;
}

void Printer::print(const Report& report, const std::string& place, const Origin& origin) {
  const bool first = std::exchange(first_, false);
  if (format_ == Format::json) return write_(json_line(report));
  if (format_ == Format::html) return page_.add(report, place);
  if (format_ == Format::text) {
    if (!place.empty()) write_(fmt::format("{}== {}\n", first ? "" : "\n", place));
    return write_(report.text());
  }
  if (format_ == Format::csv && report.csv) return write_(report.csv());
  if (!report.cases) bad_input("--format: {} has no {} report", verb_, name_of(format_));
  if (format_ == Format::csv && first)
    write_(csv_line({"name", "passed", "verdict", "errors", "summary"}));
  for (Case& test : report.cases()) {
    if (test.name.empty()) test.name = place.empty() ? verb_ : place;
    if (format_ == Format::junit) {
      cases_.push_back(std::move(test));
    } else if (format_ == Format::github) {
      if (test.origin.file.empty()) test.origin = origin;
      write_(github_annotations(test));
    } else {
      write_(csv_line({test.name, test.status == Case::Status::passed ? "true" : "false",
                       std::string(name_of(test.verdict)), id_words(test.errors), test.summary}));
    }
  }
}

void Printer::print_error(const std::string& message, const std::string& place,
                          const Origin& origin) {
  print({.text = [&] { return fmt::format("BAD INPUT: {}\n", message); },
         .json = [&](JsonWriter& json) { json.field("error", message); },
         .cases =
             [&] {
               return std::vector<Case>{{.status = Case::Status::bad_input,
                                         .verdict = Verdict::unknown,
                                         .summary = message}};
             }},
        place, origin);
}

void Printer::finish() {
  if (format_ == Format::junit) write_(junit_xml(verb_, cases_));
  if (format_ == Format::html) write_(page_.html(verb_));
}

}  // namespace lockstep::reports
