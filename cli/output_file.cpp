// A file's text is spooled to a temporary one with no name, so a run that is killed leaves nothing.
#include "cli/output_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "sim/support/error.hpp"
#include "sim/support/text.hpp"

namespace lockstep::cli {

namespace fs = std::filesystem;

OutputFile::OutputFile(std::string path, const std::vector<std::string>& inputs)
    : path_(std::move(path)) {
  if (path_ == "-" || path_ == "/dev/stdout") path_.clear();
  if (is_standard_output()) return;
  std::error_code missing;
  if (fs::is_directory(path_, missing))
    bad_input("{}: that is a folder, not a file", printable(path_));
  for (const std::string& input : inputs) spare(input);
  const fs::path folder = fs::absolute(path_).parent_path();
  if (access((fs::exists(path_, missing) ? fs::path(path_) : folder).c_str(), W_OK) != 0) fail();
  stream_ = std::tmpfile();
  if (stream_ == nullptr) fail();
}

OutputFile::~OutputFile() {
  if (!is_standard_output()) std::fclose(stream_);
}

void OutputFile::spare(const std::string& input) const {
  std::error_code missing;
  if (!is_standard_output() && fs::equivalent(input, path_, missing))
    bad_input("{}: the report would overwrite this input", printable(path_));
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

void OutputFile::copy_spool(std::FILE* target) const {
  if (target == nullptr) fail();
  std::rewind(stream_);
  std::array<char, 1 << 16> block;
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), stream_))
    std::fwrite(block.data(), 1, size, target);
  const bool copied = std::ferror(stream_) == 0 && std::ferror(target) == 0;
  if (std::fclose(target) != 0 || !copied) fail();
}

void OutputFile::commit() {
  flush();
  if (is_standard_output()) return;
  struct stat before {};
  const bool exists = stat(path_.c_str(), &before) == 0;
  if (exists && !S_ISREG(before.st_mode))
    return copy_spool(std::fopen(path_.c_str(), "wb"));  // A pipe or a device.

  const fs::path target = fs::weakly_canonical(path_);
  const fs::path draft = target.parent_path() / fmt::format(".lockstep-{}", getpid());
  try {
    copy_spool(std::fopen(draft.c_str(), "wbx"));
    if (exists) chmod(draft.c_str(), before.st_mode);
    if (std::rename(draft.c_str(), target.c_str()) != 0) fail();
  } catch (const InputError&) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace lockstep::cli
