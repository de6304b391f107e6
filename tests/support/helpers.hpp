// What every suite may need: scratch files, skips, and the text of errors.
#pragma once

#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <string>
#include <string_view>

#include "sim/base/error.hpp"

namespace lockstep::test {

/// A path inside the project.
std::string project_path(std::string_view relative);

/// Ends the program with the status that CTest reports as a skip, so use it in a suite of its own.
[[noreturn]] void skip_suite(std::string_view reason);

/// A new folder that is removed with its contents.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(std::string_view name = "") const { return folder_ / name; }

  /// Writes a file, making its folders, and returns its path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path folder_;
};

template <class Action>
std::string input_error(Action&& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(no error)";
}

boost::test_tools::assertion_result contains(std::string_view text, std::string_view part);

}  // namespace lockstep::test
