// Finds the rows of a file that is read from its start. `count` and ExactLoader share these, so
// they agree on the rows of every file, and on which files they refuse.
#pragma once

#include <lockstep/core/shape.hpp>
#include <string>
#include <utility>
#include <vector>

namespace lockstep::inline model {

/// The names and bytes of a row's fields. A line of JSON is one field with no name.
using RowFields = std::vector<std::pair<std::string, std::string>>;

class RowScanner {
 public:
  RowScanner() = default;
  RowScanner(const RowScanner&) = delete;
  RowScanner& operator=(const RowScanner&) = delete;
  virtual ~RowScanner() = default;

  /// Reads a little further. At the end it checks that the file is whole, and returns false.
  virtual bool advance() = 0;

  Count rows = 0;
  std::vector<RowFields>* kept = nullptr;  ///< If this is set, each row is added to it.
};

}  // namespace lockstep::inline model
