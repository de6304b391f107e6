#include "sim/model/datasets/compression.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <new>

#include "sim/base/error.hpp"
#include "sim/model/datasets/archive_reader.hpp"

namespace lockstep::inline model {
namespace {

using namespace std::string_view_literals;

/// Uses zlib directly, because libarchive does not check a gzip file's CRC.
class GzipStream final : public ByteStream {
 public:
  explicit GzipStream(Bytes& file) : source_(file) {
    constexpr int kGzipOnly = 16;
    if (inflateInit2(&zlib_, MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
  }
  ~GzipStream() override { inflateEnd(&zlib_); }

 private:
  std::string_view next_piece() override {
    zlib_.next_out = reinterpret_cast<Bytef*>(piece_.data());
    zlib_.avail_out = static_cast<uInt>(piece_.size());
    while (zlib_.avail_out > 0) {
      const std::string_view input = source_.peek();
      if (input.empty() && in_member_) bad_input("the gzip data is truncated");
      if (input.empty()) break;
      // Members may follow one another, and zeros may pad them.
      const bool is_padding = !in_member_ && input[0] == '\0';
      source_.drop(is_padding ? 1 : inflate_some(input));
    }
    return {piece_.data(), piece_.size() - zlib_.avail_out};
  }

  /// Returns how much of the input it used.
  std::size_t inflate_some(std::string_view input) {
    zlib_.next_in = reinterpret_cast<const Bytef*>(input.data());
    zlib_.avail_in = static_cast<uInt>(input.size());
    const int status = inflate(&zlib_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      bad_input("the gzip data is damaged: {}", zlib_.msg != nullptr ? zlib_.msg : zError(status));
    }
    in_member_ = status == Z_OK;
    if (!in_member_) inflateReset(&zlib_);
    return input.size() - zlib_.avail_in;
  }

  PlainStream source_;
  z_stream zlib_{};
  bool in_member_ = false;
  std::array<char, kWindowBytes> piece_;
};

struct Filter {
  std::string_view magic;
  std::string_view what;
  int (*enable)(archive*);
};

constexpr std::array kFilters{
    Filter{"BZh", "bzip2 data", archive_read_support_filter_bzip2},
    Filter{"\xFD\x37zXZ\0"sv, "xz data", archive_read_support_filter_xz},
    Filter{"\x28\xB5\x2F\xFD", "zstd data", archive_read_support_filter_zstd},
    Filter{"\x50\x2A\x4D\x18", "zstd data", archive_read_support_filter_zstd},  // From pzstd.
    Filter{"\x04\x22\x4D\x18", "lz4 data", archive_read_support_filter_lz4},
};

class FilterStream final : public ByteStream {
 public:
  FilterStream(Bytes& file, const Filter& filter)
      : file_bytes_(file.size()), what_(filter.what), source_(file), reader_(source_, what_) {
    // Any other status means that libarchive would start an external program to decompress.
    if (filter.enable(reader_.get()) != ARCHIVE_OK) {
      bad_input("this system's libarchive cannot read {}", what_);
    }
    archive_read_support_format_raw(reader_.get());
    archive_read_support_format_empty(reader_.get());
    reader_.open();
    if (archive_filter_code(reader_.get(), 0) == ARCHIVE_FILTER_NONE) reader_.fail();
    at_end_ = reader_.next_entry() == nullptr;
  }

 private:
  std::string_view next_piece() override {
    const la_ssize_t got =
        at_end_ ? 0 : archive_read_data(reader_.get(), piece_.data(), piece_.size());
    if (got < 0) reader_.fail();
    at_end_ = got == 0;
    // libarchive stops silently at a later frame whose start it does not recognise.
    if (at_end_ && archive_filter_bytes(reader_.get(), -1) != file_bytes_) {
      bad_input("the {} is truncated or damaged: its last bytes cannot be decoded", what_);
    }
    return {piece_.data(), static_cast<std::size_t>(got)};
  }

  Count file_bytes_;
  std::string_view what_;
  PlainStream source_;
  ArchiveReader reader_;
  bool at_end_ = false;
  std::array<char, kWindowBytes> piece_;
};

}  // namespace

std::unique_ptr<ByteStream> decompressed(Bytes& file) {
  const std::string_view head = file.window(0, 8);
  if (head.starts_with("\x1F\x8B")) return std::make_unique<GzipStream>(file);
  for (const Filter& filter : kFilters) {
    if (head.starts_with(filter.magic)) return std::make_unique<FilterStream>(file, filter);
  }
  return nullptr;
}

}  // namespace lockstep::inline model
