// A scenario, the findings that it is expected to have, and those that it has.
#pragma once

#include <algorithm>
#include "sim/model/findings/annotation.hpp"
#include "sim/model/findings/judgement.hpp"
#include "sim/model/scenario/documents.hpp"
#include "sim/model/scenario/scenario.hpp"

namespace lockstep::inline model {

struct GateCase {
  std::string name;
  std::string about;
  std::string place;
  Origin origin;
  Runner runner = Runner::check;
  std::string program;  ///< "script", "subject" or "sweep", if that takes the place of `runner`.
  FindingIds expect;
  FindingIds expect_errors;
  std::optional<Count> seeds;
  Count min_rows = 0;
  Policy policy;
  Scenario scenario;

  /// Why the case could not be run, if it could not.
  std::string error;
  std::string problem;                  ///< Why the case fails, whatever its findings.
  std::string report;                   ///< What the program's own verb prints.
  std::string result;                   ///< The JSON of `run` or `sweep`.
  std::vector<Annotation> annotations;  ///< The findings of a script, on its lines.
  Judgement judgement;
  bool was_interrupted = false;  ///< A signal came before the case had its result.

  /// The expected findings that may be errors. The rest of `expect` must stay warnings.
  FindingIds excused;

  FindingIds missing() const;
  FindingIds unexpected() const { return judgement.errors() - excused; }
  bool passed() const;
};

struct GateResult {
  std::vector<GateCase> cases;
  std::vector<std::string> not_read;  ///< Files beside the cases that were skipped.

  Count passed() const { return std::ranges::count_if(cases, &GateCase::passed); }
  Count failed() const { return static_cast<Count>(cases.size()) - passed(); }
  bool has_bad_input() const;
  Count interrupted() const { return std::ranges::count(cases, true, &GateCase::was_interrupted); }
  Verdict verdict() const {
    if (failed() > interrupted()) return Verdict::unsafe;
    return interrupted() > 0 ? Verdict::unknown : Verdict::safe;
  }
};

}  // namespace lockstep::inline model
