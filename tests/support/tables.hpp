// The recorded tables in tests/data, as the samples of data-driven cases. A failure names its row.
#pragma once

#include <boost/test/data/test_case.hpp>
#include <ostream>

#include "sim/model/scenario/scenario.hpp"
#include "tests/support/program.hpp"

namespace lockstep::test {

struct TableRow {
  std::string place;  ///< "file:line".
  std::string json;

  Value value() const;

  /// One field as JSON text, or "(absent)".
  std::string operator[](std::string_view name) const { return field(value(), name); }

  /// A row that names no strategy lists its batches.
  Scenario scenario() const;

  friend std::ostream& operator<<(std::ostream& out, const TableRow& row) {
    return out << row.place;
  }
};

/// The rows of every table whose path under tests/data begins with `prefix`. There must be some.
std::vector<TableRow> recorded(std::string_view prefix);

/// What the verb prints as JSON. It runs in this process, which is quicker than run().
Value answer(std::string_view verb, Scenario scenario);

}  // namespace lockstep::test
