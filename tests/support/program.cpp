#include "tests/support/program.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "reports/messages/words.hpp"
#include "sim/base/json.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"

namespace lockstep::test {

using namespace lockstep::reports;
namespace {

std::vector<Value> json_lines(std::string_view text) {
  std::vector<Value> values;
  for (const std::string_view line : split(text, '\n')) {
    if (!line.empty()) values.push_back(parse_json(line, "output"));
  }
  return values;
}

}  // namespace

std::string bytes_of(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::vector<Value> Ran::lines() const { return json_lines(out); }

std::string Ran::field(std::string_view name) const { return test::field(json(), name); }

Ran shell(const std::string& command, std::string_view input) {
  const Scratch scratch;
  const auto quoted = [](const std::string& path) { return shell_command({path}); };
  const std::string line =
      fmt::format("cd {} && PATH={}:$PATH && ({}\n) <{} >{} 2>{}", quoted(project_path("")),
                  quoted(LOCKSTEP_BIN_DIR), command, quoted(scratch.write("in", input)),
                  quoted(scratch.path("out")), quoted(scratch.path("err")));
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, bytes_of(scratch.path("out")),
          bytes_of(scratch.path("err"))};
}

std::string field(const Value& object, std::string_view name) {
  const Value* value = object.find(name);
  return value != nullptr ? to_json(*value) : "(absent)";
}

std::vector<Value> table(std::string_view relative_path) {
  std::vector<Value> rows = json_lines(bytes_of(project_path(relative_path)));
  BOOST_REQUIRE(!rows.empty());
  return rows;
}

}  // namespace lockstep::test
