#include "tests/support/helpers.hpp"

#include <cstdlib>
#include <fstream>
#include <iostream>

namespace lockstep::test {

namespace fs = std::filesystem;

std::string project_path(std::string_view relative) {
  return fs::path(LOCKSTEP_SOURCE_DIR) / relative;
}

void skip_suite(std::string_view reason) {
  std::cout << "skipped: " << reason << '\n' << std::flush;
  std::_Exit(77);
}

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "lockstep-test-XXXXXX";
  BOOST_REQUIRE(mkdtemp(pattern.data()) != nullptr);
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Scratch::write(std::string_view name, std::string_view bytes) const {
  const fs::path file = folder_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

boost::test_tools::assertion_result contains(std::string_view text, std::string_view part) {
  boost::test_tools::assertion_result result = text.find(part) != text.npos;
  if (!result) result.message() << "\n`" << part << "` is not in:\n" << text;
  return result;
}

}  // namespace lockstep::test
