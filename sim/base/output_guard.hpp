// Keeps a command from writing over a file that it reads. Outputs are known before any input is
// opened and are written after all have been, so every reader asks here first.
#pragma once

#include <stdexcept>
#include <string>

namespace lockstep::inline base {

/// Ends the command. It is not an InputError, because a command still writes a report after those.
struct WouldOverwriteInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Marks a path as an output of this process, for as long as the guard lives. Guards must be made
/// and destroyed while no other thread reads files.
class OutputGuard {
 public:
  explicit OutputGuard(std::string path);
  OutputGuard(const OutputGuard&) = delete;
  OutputGuard& operator=(const OutputGuard&) = delete;
  ~OutputGuard();

 private:
  std::string path_;
};

/// Whether the path is the same regular file as an output, even through links.
bool is_output(const std::string& path);

void require_not_output(const std::string& input);

}  // namespace lockstep::inline base
