#include "sim/explain/input/pipe_bytes.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "sim/base/error.hpp"

namespace lockstep::explain {

PipeBytes::PipeBytes(const std::string& path)
    : descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_RDONLY | O_NOCTTY | O_CLOEXEC)) {
  if (descriptor_ < 0) bad_input("{}", std::generic_category().message(errno));
}

PipeBytes::~PipeBytes() { close(descriptor_); }

bool PipeBytes::read_more() const {
  if (has_ended_) return false;
  std::array<char, kWindowBytes> piece;
  const ssize_t got = TEMP_FAILURE_RETRY(read(descriptor_, piece.data(), piece.size()));
  if (got < 0) bad_input("{}", std::generic_category().message(errno));
  held_.append(piece.data(), got);
  has_ended_ = got == 0;
  return !has_ended_;
}

Count PipeBytes::size() const {
  while (read_more()) {
  }
  return held_from_ + std::ssize(held_);
}

std::string_view PipeBytes::window(Count offset, std::size_t length) {
  length = std::min(length, kWindowBytes);
  auto start = std::min(static_cast<std::size_t>(offset - held_from_), held_.size());
  if (held_.size() - start < length && !has_ended_) {
    held_.erase(0, start);
    held_from_ += static_cast<Count>(std::exchange(start, 0));
    while (held_.size() < length && read_more()) {
    }
  }
  return std::string_view(held_).substr(start, length);
}

}  // namespace lockstep::explain
