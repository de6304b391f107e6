#pragma once

#include "reports/formats/printer.hpp"
#include "sim/explore/sweep/sweep.hpp"

namespace lockstep::reports {

/// SweepCsv writes a row for each point while the sweep runs.
class SweepCsv {
 public:
  explicit SweepCsv(Printer::Write write) : write_(std::move(write)) {}

  /// Only the first call writes the header, so later sweeps must vary the same keys.
  explore::PointVisitor rows_of(const explore::Sweep& sweep);

 private:
  Printer::Write write_;
  bool headed_ = false;
};

}  // namespace lockstep::reports
