#pragma once

#include <string>
#include <vector>

#include "sim/model/findings/finding.hpp"

namespace lockstep::inline model {

/// An Annotation is a message for one line of the user's files, which a CI service shows there.
struct Annotation {
  Severity severity = Severity::error;
  std::string title;
  std::string message;
  std::string file;  ///< If this is empty, the line is one of the scenario's own file.
  Count line = 0;
  std::vector<std::string> keys;  ///< There it is the line of the first of these that is given.
};

}  // namespace lockstep::inline model
