#include "sim/base/output_guard.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>
#include <vector>

#include "sim/base/text.hpp"

namespace lockstep::inline base {
namespace {

namespace fs = std::filesystem;

/// The output files that already exist. An output that does not exist yet cannot be an input.
std::vector<std::string> outputs;

}  // namespace

OutputGuard::OutputGuard(std::string path) : path_(std::move(path)) {
  std::error_code missing;
  if (fs::is_regular_file(path_, missing)) outputs.push_back(path_);
}

OutputGuard::~OutputGuard() { std::erase(outputs, path_); }

bool is_output(const std::string& path) {
  std::error_code missing;
  return std::ranges::any_of(
      outputs, [&](const std::string& output) { return fs::equivalent(output, path, missing); });
}

void require_not_output(const std::string& input) {
  if (is_output(input))
    throw WouldOverwriteInput(printable(input) + ": the report would overwrite this input");
}

}  // namespace lockstep::inline base
