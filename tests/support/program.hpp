// Runs the built program as a user would.
#pragma once

#include <string>
#include <vector>

#include "sim/base/value.hpp"
#include "tests/support/helpers.hpp"

namespace lockstep::test {

struct Ran {
  int status = 0;
  std::string out;
  std::string err;

  /// Standard output as JSON, a value for each line.
  std::vector<Value> lines() const;
  Value json() const { return std::move(lines().at(0)); }

  /// One field of json(), as JSON text.
  std::string field(std::string_view name) const;
};

/// A shell command, run in the project's folder with the built programs on its PATH.
Ran shell(const std::string& command, std::string_view input = "");

inline Ran run(const std::string& arguments, std::string_view input = "") {
  return shell("lockstep " + arguments, input);
}

std::string bytes_of(const std::string& path);

/// A field as JSON text, or "(absent)".
std::string field(const Value& object, std::string_view name);

/// Each line of a JSON Lines file in the project.
std::vector<Value> table(std::string_view relative_path);

}  // namespace lockstep::test
