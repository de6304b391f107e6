#pragma once

#include "reports/formats/printer.hpp"
#include "sim/sweep/sweep.hpp"

namespace lockstep {

/// A row for each point, written as it comes.
class SweepCsv {
 public:
  explicit SweepCsv(Printer::Write write) : write_(std::move(write)) {}

  /// For SweepOptions::each_point. The first call writes the header, so later sweeps must vary the
  /// same keys.
  PointVisitor rows_of(const Sweep& sweep);

 private:
  Printer::Write write_;
  bool headed_ = false;
};

}  // namespace lockstep
