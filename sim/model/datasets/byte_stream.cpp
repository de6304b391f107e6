#include "sim/model/datasets/byte_stream.hpp"

#include <algorithm>
#include <utility>

namespace lockstep::inline model {

std::string_view ByteStream::read() {
  return peeked_.empty() ? next_piece() : std::exchange(peeked_, {});
}

std::string_view ByteStream::peek() {
  if (peeked_.empty()) peeked_ = next_piece();
  return peeked_;
}

std::string_view PlainStream::next_piece() {
  const std::string_view piece = bytes_.window(offset_, piece_bytes_);
  offset_ += static_cast<Count>(piece.size());
  piece_bytes_ = std::min(2 * piece_bytes_, kWindowBytes);
  return piece;
}

Count PlainStream::seek_ahead(Count length) {
  const Count skipped = std::min(length, bytes_.size() - offset_);
  offset_ += skipped;
  piece_bytes_ = kFirstPiece;
  return skipped;
}

std::string_view TextStream::next_piece() {
  while (true) {
    const std::string_view bytes = source_.read();
    const std::string_view text = decoder_.decode(bytes);
    if (!text.empty() || bytes.empty()) return text;
  }
}

}  // namespace lockstep::inline model
