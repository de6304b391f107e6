// Wraps libarchive so that it reads from a ByteStream.
#pragma once

#include <archive.h>

#include <exception>
#include <memory>
#include <string_view>

#include "sim/model/datasets/byte_stream.hpp"

namespace lockstep::inline model {

class ArchiveReader {
 public:
  /// `what` names the content in errors, such as "tar file".
  ArchiveReader(ByteStream& source, std::string_view what);
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;

  archive* get() const { return archive_.get(); }

  /// Call this after enabling the formats and filters on get().
  void open();

  /// Returns null at the end of the archive.
  archive_entry* next_entry();

  /// Throws what the source threw, or else libarchive's last error.
  [[noreturn]] void fail() const;

 private:
  static la_ssize_t read(archive* handle, void* self, const void** piece);
  static la_int64_t skip(archive* handle, void* self, la_int64_t length);

  ByteStream& source_;
  std::string_view what_;
  std::exception_ptr source_error_;  ///< Stored, as it must not unwind through libarchive's C.
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace lockstep::inline model
