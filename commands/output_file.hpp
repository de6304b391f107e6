#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "sim/base/output_guard.hpp"

namespace lockstep::commands {

/// An OutputFile is standard output, or a file that is written whole or not at all. While the
/// object exists, reading that file as an input is an error.
class OutputFile {
 public:
  /// An empty path or "-" means standard output. An unwritable path throws an InputError at once.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::string& path() const { return path_; }
  bool is_standard_output() const { return stream_ == stdout; }

  /// Whether the path is a regular file that holds something.
  bool would_replace_content() const;

  /// Two outputs collide if they would write the same regular file, which would lose one of them.
  bool collides_with(const OutputFile& other) const;

  /// This method throws if the file holds data or a manifest, which may be an unread input.
  void require_no_data() const;

  void write(std::string_view text);

  void flush();

  /// The target file is untouched until this method is called. It then gets what was written, and
  /// `ending` after that. A regular file may be committed again, with more text and another ending.
  void commit(std::string_view ending = {});

 private:
  [[noreturn]] void fail() const;
  void copy_spool(std::FILE* target, std::string_view ending) const;

  std::string path_;
  OutputGuard guard_;
  std::FILE* stream_ = stdout;
};

}  // namespace lockstep::commands
