#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::cli {

/// Standard output, or a file that is written whole or not at all.
class OutputFile {
 public:
  /// An empty path or "-" is standard output. It fails at once if the file could not be written,
  /// or is one of `inputs`.
  OutputFile(std::string path, const std::vector<std::string>& inputs);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  bool is_standard_output() const { return path_.empty(); }

  /// Fails if the file is `input`.
  void spare(const std::string& input) const;

  void write(std::string_view text);

  /// Lets a reader of standard output see what there is so far.
  void flush();

  /// Until this, the file is as it was.
  void commit();

 private:
  [[noreturn]] void fail() const;
  void copy_spool(std::FILE* target) const;

  std::string path_;
  std::FILE* stream_ = stdout;
};

}  // namespace lockstep::cli
