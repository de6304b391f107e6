#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "sim/base/output_guard.hpp"

namespace lockstep::commands {

/// Standard output, or a file that is written whole or not at all. While it exists, reading that
/// file as an input is an error.
class OutputFile {
 public:
  /// An empty path or "-" is standard output. It fails at once if the file could not be written.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  bool is_standard_output() const { return stream_ == stdout; }

  /// Whether both would write one regular file, so that one report would be lost.
  bool collides_with(const OutputFile& other) const;

  /// Fails if the file holds data or a manifest. Bad input may have kept it from being read.
  void require_no_data() const;

  void write(std::string_view text);

  /// Lets a reader of standard output see what there is so far.
  void flush();

  /// Until this, the file is as it was.
  void commit();

 private:
  [[noreturn]] void fail() const;
  void copy_spool(std::FILE* target) const;

  std::string path_;
  OutputGuard guard_;
  std::FILE* stream_ = stdout;
};

}  // namespace lockstep::commands
