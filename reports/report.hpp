// Reports turn results into text and figures. The verdicts are decided elsewhere.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/base/json_writer.hpp"
#include "sim/model/findings/annotation.hpp"
#include "sim/model/findings/judgement.hpp"
#include "sim/model/scenario/documents.hpp"

namespace lockstep::reports {

/// A Case becomes a test case in JUnit, a row in CSV, or annotations on GitHub.
struct Case {
  enum class Status { passed, failed, bad_input };

  std::string name;  ///< If this is empty, the printer uses the scenario's place or the verb.
  Status status = Status::passed;
  Verdict verdict = Verdict::safe;
  FindingIds errors;
  std::string summary;
  std::string details;
  std::vector<Annotation> annotations;
  Origin origin;  ///< If this has no file, the printer uses that of the scenario.
};

/// A Report renders one result in any format. It refers to the result, which must outlive it.
struct Report {
  std::function<std::string()> text;

  /// `json` writes the fields that follow "schema".
  std::function<void(JsonWriter&)> json;

  std::function<std::vector<Case>()> cases;

  /// `html` renders the page body, figures included. If it is unset, the page is made from `text`.
  std::function<std::string()> html;

  /// If `csv` is set, its output replaces the default of one row for each case.
  std::function<std::string()> csv;

  bool is_script = false;  ///< The text is a program, so nothing may be put before it.
};

}  // namespace lockstep::reports
