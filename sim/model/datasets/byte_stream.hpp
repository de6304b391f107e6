// Bytes in order, a piece at a time, so that memory does not grow with the file.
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

  /// The next piece, valid until the one after is asked for. Empty only at the end.
  std::string_view read();

  /// What read() will give next.
  std::string_view peek();

  /// Drops the start of what peek() gave.
  void drop(std::size_t length) { peeked_.remove_prefix(length); }

  /// Passes over as many of the bytes as need no reading, and says how many that was.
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

/// The text that another stream holds, as UTF-8.
class TextStream final : public ByteStream {
 public:
  explicit TextStream(ByteStream& source) : source_(source) {}

 private:
  std::string_view next_piece() override;

  ByteStream& source_;
  TextDecoder decoder_;
};

}  // namespace lockstep::inline model
