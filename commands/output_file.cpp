// Output is spooled to an unnamed temporary file, so a killed run leaves nothing behind.
#include "commands/output_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/model/datasets/formats.hpp"
#include "sim/model/datasets/own_files.hpp"

namespace lockstep::commands {

namespace fs = std::filesystem;

namespace {

constexpr const char* kStandardOutput = "/dev/stdout";

/// If the path names an open descriptor, as /dev/stderr does, the result is its link under /proc.
std::optional<fs::path> descriptor_link(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, error); ++links) {
    const fs::path folder = fs::canonical(fs::absolute(path).parent_path(), error);
    if (folder.filename() == "fd" && folder.string().starts_with("/proc/"))
      return folder / path.filename();
    path = folder / fs::read_symlink(path, error);
  }
  return std::nullopt;
}

/// A descriptor of this process is duplicated, not reopened, so later writes follow the report.
std::FILE* open_to_append(const fs::path& link) {
  if (!fs::equivalent(link.parent_path(), "/proc/self/fd")) return std::fopen(link.c_str(), "ab");
  return fdopen(dup(std::stoi(link.filename())), "wb");
}

}  // namespace

OutputFile::OutputFile(const std::string& path)
    : path_(path.empty() || path == "-" ? kStandardOutput : path), guard_(path_) {
  if (path_ == kStandardOutput) return;
  std::error_code missing;
  if (fs::is_directory(path_, missing))
    bad_input("{}: that is a folder, not a file", printable(path_));
  const fs::path folder = fs::absolute(path_).parent_path();
  const fs::path written = fs::exists(path_, missing) ? fs::path(path_) : folder;
  if (!descriptor_link(path_) && access(written.c_str(), W_OK) != 0) fail();
  stream_ = std::tmpfile();
  if (stream_ == nullptr) fail();
}

OutputFile::~OutputFile() {
  if (!is_standard_output()) std::fclose(stream_);
}

bool OutputFile::collides_with(const OutputFile& other) const {
  std::error_code missing;
  if (descriptor_link(path_) && descriptor_link(other.path_)) return false;
  if (fs::exists(path_, missing))
    return fs::is_regular_file(path_) && fs::equivalent(path_, other.path_, missing);
  return fs::weakly_canonical(fs::absolute(path_)) ==
         fs::weakly_canonical(fs::absolute(other.path_), missing);
}

bool OutputFile::would_replace_content() const {
  std::error_code missing;
  return !descriptor_link(path_) && fs::is_regular_file(path_, missing) &&
         !fs::is_empty(path_, missing);
}

void OutputFile::require_no_data() const {
  std::error_code missing;
  if (format_by_name(path_) == DataFormat::unknown || !fs::is_regular_file(path_, missing)) return;
  if (fs::is_empty(path_) || own_file_kind(path_) == OwnFile::report) return;
  bad_input("{} is left as it was: it is no earlier report, so it may be an input of what failed",
            printable(path_));
}

void OutputFile::fail() const {
  bad_input("cannot write {}: {}", is_standard_output() ? "to standard output" : printable(path_),
            std::strerror(errno));
}

void OutputFile::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream_) != text.size()) fail();
}

void OutputFile::flush() {
  if (std::fflush(stream_) != 0) fail();
}

void OutputFile::copy_spool(std::FILE* target, std::string_view ending) const {
  if (target == nullptr) fail();
  std::rewind(stream_);
  std::array<char, 1 << 16> block;
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), stream_))
    std::fwrite(block.data(), 1, size, target);
  if (!ending.empty()) std::fwrite(ending.data(), 1, ending.size(), target);
  const bool copied = std::ferror(stream_) == 0 && std::ferror(target) == 0;
  if (std::fclose(target) != 0 || !copied) fail();
}

void OutputFile::commit(std::string_view ending) {
  flush();
  if (is_standard_output()) return;
  if (const auto link = descriptor_link(path_)) return copy_spool(open_to_append(*link), ending);
  struct stat before {};
  const bool exists = stat(path_.c_str(), &before) == 0;
  if (exists && !S_ISREG(before.st_mode))
    return copy_spool(std::fopen(path_.c_str(), "wb"), ending);  // A pipe or a device.

  const fs::path target = fs::weakly_canonical(path_);
  const fs::path draft = target.parent_path() / fmt::format(".lockstep-{}", getpid());
  try {
    copy_spool(std::fopen(draft.c_str(), "wbx"), ending);
    if (exists) chmod(draft.c_str(), before.st_mode);
    if (std::rename(draft.c_str(), target.c_str()) != 0) fail();
  } catch (const InputError&) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace lockstep::commands
