#include "sim/model/datasets/bytes.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "sim/base/error.hpp"

namespace lockstep::inline model {
namespace {

/// A page costs no more to read than a byte, and often holds what is asked for next.
constexpr Count kLeastRead = 4096;

[[noreturn]] void system_failure() { throw InputError(std::generic_category().message(errno)); }

}  // namespace

std::string_view MemoryBytes::window(Count offset, std::size_t length) {
  if (offset >= size()) return {};
  return bytes_.substr(static_cast<std::size_t>(offset), std::min(length, kWindowBytes));
}

// Without O_NONBLOCK, opening a FIFO waits for a writer.
FileBytes::FileBytes(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) {
  if (descriptor_ < 0) system_failure();
  struct stat status {};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    close(descriptor_);
    bad_input("not a regular file: pipes and devices cannot be counted");
  }
  size_ = status.st_size;
}

FileBytes::~FileBytes() { close(descriptor_); }

Count FileBytes::read(Count offset, std::span<char> into) {
  const ssize_t got = TEMP_FAILURE_RETRY(pread(descriptor_, into.data(), into.size(), offset));
  if (got < 0) system_failure();
  return got;
}

std::string_view FetchedBytes::window(Count offset, std::size_t length) {
  const Count end = size();
  if (offset >= end) return {};
  const Count wanted = std::min(static_cast<Count>(std::min(length, kWindowBytes)), end - offset);
  if (offset < held_from_ || offset + wanted > held_to_) {
    // Near the end of the file the buffer extends backwards, because a footer is read from its end.
    const Count reach = std::min(std::max(wanted, kLeastRead), end);
    held_from_ = held_to_ = std::min(offset, end - reach);
    while (held_to_ < held_from_ + reach) {
      const Count got =
          read(held_to_, std::span(held_).first(reach).subspan(held_to_ - held_from_));
      if (got == 0) bad_input("the file shrank while it was being read");
      held_to_ += got;
    }
  }
  return {held_.data() + (offset - held_from_), static_cast<std::size_t>(wanted)};
}

}  // namespace lockstep::inline model
