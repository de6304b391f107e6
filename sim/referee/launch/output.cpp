#include "sim/referee/launch/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <iterator>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/referee/launch/descriptor.hpp"
#include "sim/referee/launch/machine.hpp"

namespace lockstep::referee {

namespace fs = std::filesystem;

namespace {

/// The bytes that are kept of each end of a long output.
constexpr std::streamoff kKeptEnd = std::streamoff{4} << 20;

/// It is 0 for a file that can be kept whole.
std::streamoff size_if_too_long(const fs::path& file) {
  std::error_code missing;
  const auto size = static_cast<std::streamoff>(fs::file_size(file, missing));
  return missing || size <= 4 * kKeptEnd ? 0 : size;
}

}  // namespace

fs::path output_of(const fs::path& folder, Count rank) {
  return folder / fmt::format("rank-{}.log", rank);
}

void cap_output(const fs::path& file) {
  const std::streamoff size = size_if_too_long(file);
  if (size == 0) return;
  // A hole frees the space, and loses nothing that the rank writes meanwhile.
  const Descriptor opened(open(file.c_str(), O_WRONLY | O_CLOEXEC));
  fallocate(opened.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, kKeptEnd,
            size - 2 * kKeptEnd);
}

void make_log_folder(const std::string& logs) {
  std::error_code error;
  fs::create_directories(logs, error);
  if (error) bad_input("--logs cannot make the folder {}: {}", in_quotes(logs), error.message());
}

void keep_file(const fs::path& file, const std::string& logs, std::string_view name) {
  if (!fs::exists(file)) return;
  const fs::path copy = fs::path(logs) / name;
  if (size_if_too_long(file) == 0) {
    fs::copy_file(file, copy, fs::copy_options::overwrite_existing);
    return;
  }
  std::string first(kKeptEnd, '\0');
  std::string last(kKeptEnd, '\0');
  std::ifstream(file)
      .read(first.data(), kKeptEnd)
      .seekg(-kKeptEnd, std::ios::end)
      .read(last.data(), kKeptEnd);
  std::ofstream(copy) << first << "\n[lockstep left out the middle of this output]\n" << last;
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
