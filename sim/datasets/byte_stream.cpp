#include "sim/datasets/byte_stream.hpp"

#include <algorithm>
#include <utility>

namespace lockstep {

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

}  // namespace lockstep
