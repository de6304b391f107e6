// Reports word and draw results. They compute none.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/base/json_writer.hpp"
#include "sim/model/findings/judgement.hpp"

namespace lockstep::reports {

/// A test case in JUnit, or a row in CSV.
struct Case {
  enum class Status { passed, failed, bad_input };

  std::string name;  ///< Empty for the name of whatever the report is about.
  Status status = Status::passed;
  Verdict verdict = Verdict::safe;
  FindingIds errors;
  std::string summary;
  std::string details;
};

/// One result, ready for any format. It refers to the result, which must outlive it.
struct Report {
  std::function<std::string()> text;

  /// The fields that follow "schema".
  std::function<void(JsonWriter&)> json;

  std::function<std::vector<Case>()> cases;

  /// The body of its page. Pictures are worked out only when this is called. Without it, the page
  /// is made from the text.
  std::function<std::string()> html;

  /// Replaces the row for each case in CSV.
  std::function<std::string()> csv;

  bool is_script = false;  ///< The text is a program, so nothing may be put before it.
};

}  // namespace lockstep::reports
