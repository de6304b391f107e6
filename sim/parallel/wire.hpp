// Values as bytes, for parts and briefs. Both ends are the same program, so plain memory will do.
#pragma once

#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace lockstep {

/// It must hold no pointer either.
template <class T>
concept Plain = std::is_trivially_copyable_v<T> && !std::is_convertible_v<T, std::string_view>;

class WireWriter {
 public:
  template <Plain T>
  void put(const T& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  void put(std::string_view text) {
    put(text.size());
    bytes_ += text;
  }

  template <Plain T>
  void put_all(const std::vector<T>& items) {
    put(std::string_view(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)));
  }

  std::string take() { return std::exchange(bytes_, {}); }

 private:
  std::string bytes_;
};

class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  template <Plain T>
  T get() {
    T value;
    std::memcpy(&value, next(sizeof value).data(), sizeof value);
    return value;
  }

  /// Calls visit(item) with each item of a put_all.
  template <Plain T, class Visit>
  void get_each(Visit&& visit) {
    for (WireReader items(text()); !items.done();) visit(items.get<T>());
  }

  /// It points into the bytes that were given.
  std::string_view text() { return next(get<std::size_t>()); }

  bool done() const { return rest_.empty(); }

 private:
  std::string_view next(std::size_t size) {
    if (size > rest_.size()) throw std::runtime_error("a message between workers is cut short");
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  std::string_view rest_;
};

}  // namespace lockstep
