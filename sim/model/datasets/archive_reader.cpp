#include "sim/model/datasets/archive_reader.hpp"

#include <new>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace lockstep::inline model {
namespace {

std::string_view last_error(archive* handle) {
  const char* text = archive_error_string(handle);
  return text != nullptr ? text : "it cannot be decoded";
}

}  // namespace

ArchiveReader::ArchiveReader(ByteStream& source, std::string_view what)
    : source_(source), what_(what), archive_(archive_read_new(), archive_read_free) {
  if (!archive_) throw std::bad_alloc();
}

void ArchiveReader::open() {
  if (archive_read_open2(get(), this, nullptr, read, skip, nullptr) != ARCHIVE_OK) fail();
}

archive_entry* ArchiveReader::next_entry() {
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(get(), &entry);
  if (source_error_) fail();
  if (status == ARCHIVE_EOF) return nullptr;
  // This warning is harmless: a name that the locale cannot convert is kept as bytes.
  const bool only_spelling =
      status == ARCHIVE_WARN && last_error(get()).find("be converted") != std::string_view::npos;
  if (status != ARCHIVE_OK && !only_spelling) fail();
  return entry;
}

void ArchiveReader::fail() const {
  if (source_error_) std::rethrow_exception(source_error_);
  bad_input("the {} is truncated or damaged: {}", what_, printable(last_error(get())));
}

la_ssize_t ArchiveReader::read(archive* /*handle*/, void* self, const void** piece) {
  auto& reader = *static_cast<ArchiveReader*>(self);
  try {
    const std::string_view bytes = reader.source_.read();
    *piece = bytes.data();
    return static_cast<la_ssize_t>(bytes.size());
  } catch (...) {
    reader.source_error_ = std::current_exception();
    return ARCHIVE_FATAL;
  }
}

la_int64_t ArchiveReader::skip(archive* /*handle*/, void* self, la_int64_t length) {
  return static_cast<ArchiveReader*>(self)->source_.skip(length);
}

}  // namespace lockstep::inline model
