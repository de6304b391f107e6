// A ByteStream yields a file a piece at a time, so that memory does not grow with the file.
#pragma once

#include <string_view>

#include "sim/base/text_decoder.hpp"
#include "sim/model/datasets/bytes.hpp"

namespace lockstep::inline model {

class ByteStream {
 public:
  ByteStream() = default;
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream() = default;

  /// Returns the next piece, which is valid until the next read. It is empty only at the end.
  std::string_view read();

  std::string_view peek();

  /// Consumes the first `length` bytes of the piece that peek() returned.
  void drop(std::size_t length) { peeked_.remove_prefix(length); }

  /// Skips up to `length` bytes if it can seek past them, and returns how many it skipped.
  Count skip(Count length) { return peeked_.empty() ? seek_ahead(length) : 0; }

 private:
  virtual std::string_view next_piece() = 0;
  virtual Count seek_ahead(Count /*length*/) { return 0; }

  std::string_view peeked_;
};

class PlainStream final : public ByteStream {
 public:
  explicit PlainStream(Bytes& bytes) : bytes_(bytes) {}

 private:
  static constexpr std::size_t kFirstPiece = 4096;

  std::string_view next_piece() override;
  Count seek_ahead(Count length) override;

  Bytes& bytes_;
  Count offset_ = 0;
  std::size_t piece_bytes_ = kFirstPiece;  ///< Grows while nothing is skipped.
};

/// Decodes another stream to UTF-8.
class TextStream final : public ByteStream {
 public:
  explicit TextStream(ByteStream& source) : source_(source) {}

 private:
  std::string_view next_piece() override;

  ByteStream& source_;
  TextDecoder decoder_;
};

}  // namespace lockstep::inline model
