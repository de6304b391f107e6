#include "sim/referee/launch/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <iterator>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/referee/launch/machine.hpp"

namespace lockstep::referee {

namespace fs = std::filesystem;

fs::path output_of(const fs::path& folder, Count rank) {
  return folder / fmt::format("rank-{}.log", rank);
}

void cap_output(const fs::path& file) {
  constexpr std::streamoff kEnd = std::streamoff{4} << 20;
  std::error_code missing;
  if (fs::file_size(file, missing) <= 4 * kEnd || missing) return;
  std::string last(kEnd, '\0');
  std::ifstream(file).seekg(-kEnd, std::ios::end).read(last.data(), kEnd);
  fs::resize_file(file, kEnd, missing);
  std::ofstream(file, std::ios::app) << "\n[lockstep left out the middle of this output]\n" << last;
}

void make_log_folder(const std::string& logs) {
  std::error_code error;
  fs::create_directories(logs, error);
  if (error) bad_input("--logs cannot make the folder {}: {}", in_quotes(logs), error.message());
}

void keep_file(const fs::path& file, const std::string& logs, std::string_view name) {
  if (!fs::exists(file)) return;
  cap_output(file);
  fs::copy_file(file, fs::path(logs) / name, fs::copy_options::overwrite_existing);
}

void keep_output(const fs::path& folder, Count world_size, const std::string& logs,
                 std::string_view prefix) {
  for (Count rank = 0; rank < world_size; ++rank) {
    const fs::path output = output_of(folder, rank);
    keep_file(output, logs, std::string(prefix) + output.filename().native());
  }
}

std::string end_of_output(const fs::path& file) {
  constexpr std::streamoff kBytes = 2000;
  constexpr std::size_t kLines = 12;
  std::ifstream stream(file, std::ios::ate);
  stream.seekg(std::max<std::streamoff>(0, stream.tellg() - kBytes));
  const std::string end(std::istreambuf_iterator<char>(stream), {});
  const std::vector<std::string_view> lines = split(trimmed(end), '\n');
  std::string text;
  for (std::size_t line = lines.size() - std::min(kLines, lines.size()); line < lines.size();
       ++line) {
    // A progress bar redraws its line, and only the last drawing shows.
    const std::string_view shown = lines[line].substr(lines[line].rfind('\r') + 1);
    text += (text.empty() ? "" : "\n") + printable(shown);
  }
  return text;
}

void request_stack(pid_t process) { send_signal(process, SIGRTMIN + 4); }

std::vector<Frame> stack_of(const fs::path& folder, Count rank) {
  std::vector<Frame> frames;
  std::ifstream stream(folder / fmt::format("stack-{}", rank));
  // Python's faulthandler writes:   File "train.py", line 12 in main
  for (std::string line; std::getline(stream, line);) {
    const std::size_t file = line.find('"') + 1;
    const std::size_t number = line.rfind("\", line ");
    const std::size_t function = line.rfind(" in ");
    if (number == line.npos || function == line.npos || number < file) continue;
    const std::string path = line.substr(file, number - file);
    if (path.starts_with('<') || path.find("/lockstep_probe/") != path.npos) continue;
    frames.push_back({path, std::atol(line.c_str() + number + 8), line.substr(function + 4),
                      path.find("/lib/python3") == path.npos});
  }
  return frames;
}

}  // namespace lockstep::referee
