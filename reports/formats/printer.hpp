#pragma once

#include "reports/html/run_page.hpp"
#include "reports/report.hpp"

namespace lockstep::reports {

enum class Format { text, json, junit, csv, html };
constexpr auto names_of(Format /*any*/) { return names("text", "json", "junit", "csv", "html"); }

/// By a file's extension; text if it tells nothing.
Format format_for(const std::string& path);

/// Turns the reports of one run of a verb into one document. Formats that can go out piece by piece
/// do.
class Printer {
 public:
  using Write = std::function<void(std::string_view)>;

  Printer(Format format, std::string_view verb, Write write)
      : format_(format), verb_(verb), write_(std::move(write)) {}

  Format format() const { return format_; }

  /// `place` tells a report from the others of its run, and is empty if there are none.
  void print(const Report& report, const std::string& place = "");

  /// Stands in for the report of a scenario that could not be read.
  void print_error(const std::string& message, const std::string& place);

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
