#pragma once

#include "reports/html/run_page.hpp"
#include "reports/report.hpp"

namespace lockstep::reports {

enum class Format { text, json, junit, csv, html, github };
constexpr auto names_of(Format /*any*/) {
  return names("text", "json", "junit", "csv", "html", "github");
}

/// The file's extension picks the format. An unknown extension means text.
Format format_for(const std::string& path);

/// A Printer joins the reports of one command into one document. Text, JSON and CSV are streamed.
class Printer {
 public:
  using Write = std::function<void(std::string_view)>;

  Printer(Format format, std::string_view verb, Write write)
      : format_(format), verb_(verb), write_(std::move(write)) {}

  Format format() const { return format_; }

  /// `place` says where the scenario came from, and is empty if there is only one report.
  void print(const Report& report, const std::string& place = "", const Origin& origin = {});

  /// The error takes the place of the report for a scenario that could not be read.
  void print_error(const std::string& message, const std::string& place, const Origin& origin);

  void finish();

 private:
  Format format_;
  std::string verb_;
  Write write_;
  std::vector<Case> cases_;
  RunPage page_;
  bool first_ = true;
};

}  // namespace lockstep::reports
