#pragma once

#include <memory>

#include "reports/report.hpp"

namespace lockstep::python {

/// A report, and the results that it refers to.
struct Answer {
  std::vector<std::shared_ptr<const void>> results;
  Report report;

  template <class Result>
  const Result& keep(Result result) {
    const auto kept = std::make_shared<const Result>(std::move(result));
    results.push_back(kept);
    return *kept;
  }
};

}  // namespace lockstep::python
