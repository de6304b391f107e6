#pragma once

#include "reports/formats/printer.hpp"
#include "sim/explore/sweep/sweep.hpp"

namespace lockstep::reports {

/// SweepCsv writes a row for each point while the sweep runs.
class SweepCsv {
 public:
  explicit SweepCsv(Printer::Write write) : write_(std::move(write)) {}

  /// Only the first call writes the header, so later sweeps must vary the same keys.
  /// Each row also goes to `copy`, if it is set.
  explore::PointVisitor rows_of(const explore::Sweep& sweep, Printer::Write copy = {});

  /// Writes rows that an interrupted sweep had made.
  void write(std::string_view rows) const { write_(rows); }

 private:
  Printer::Write write_;
  bool headed_ = false;
  bool has_measures_ = false;
};

}  // namespace lockstep::reports
