// The bytes of a data file, seen through a window of fixed size.
#pragma once

#include <array>
#include <cstddef>
#include <lockstep/core/shape.hpp>
#include <span>
#include <string>
#include <string_view>

namespace lockstep::inline model {

inline constexpr std::size_t kWindowBytes = std::size_t{1} << 16;

class Bytes {
 public:
  Bytes() = default;
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;
  virtual ~Bytes() = default;

  virtual Count size() const = 0;

  /// Returns `length` bytes, or fewer at the end of the file, and at most kWindowBytes. The view is
  /// valid until the next call.
  virtual std::string_view window(Count offset, std::size_t length) = 0;
};

class MemoryBytes final : public Bytes {
 public:
  explicit MemoryBytes(std::string_view bytes) : bytes_(bytes) {}

  Count size() const override { return static_cast<Count>(bytes_.size()); }
  std::string_view window(Count offset, std::size_t length) override;

 private:
  std::string_view bytes_;
};

/// Bytes that are fetched a window at a time.
class FetchedBytes : public Bytes {
 public:
  std::string_view window(Count offset, std::size_t length) final;

 private:
  /// Returns how many bytes it has read, which is 0 only at the end of the file.
  virtual Count read(Count offset, std::span<char> into) = 0;

  Count held_from_ = 0;
  Count held_to_ = 0;
  std::array<char, kWindowBytes> held_;
};

/// A regular file. Errors give the cause, and leave it to the caller to name the file.
class FileBytes final : public FetchedBytes {
 public:
  explicit FileBytes(const std::string& path);
  ~FileBytes() override;

  Count size() const override { return size_; }

 private:
  Count read(Count offset, std::span<char> into) override;

  int descriptor_;
  Count size_ = 0;
};

}  // namespace lockstep::inline model
