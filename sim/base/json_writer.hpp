// Writes JSON on one line as it goes, so a result of millions of numbers needs no tree in memory.
#pragma once

#include <concepts>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include "sim/base/value.hpp"

namespace lockstep::inline base {

class JsonWriter {
 public:
  template <class Body>
  void object(Body&& body) {
    nest('{', body, '}');
  }

  template <class Body>
  void array(Body&& body) {
    nest('[', body, ']');
  }

  /// Writes an array, calling write(item) for each item.
  template <class Items, class Write>
  void array(const Items& items, Write&& write) {
    array([&] {
      for (const auto& item : items) write(item);
    });
  }

  /// Begins a member. The next call writes its value.
  JsonWriter& key(std::string_view name);

  void value(std::string_view text);
  void value(const Value& tree);
  void value(Count whole);
  void value(double decimal);
  void value(std::same_as<bool> auto flag) { token(flag ? "true" : "false"); }
  void value(std::initializer_list<Count> wholes) { value<std::initializer_list<Count>>(wholes); }

  template <std::ranges::range Items>
    requires(!std::convertible_to<Items, std::string_view>)
  void value(const Items& items) {
    array(items, [this](const auto& item) { this->value(item); });
  }

  template <class T>
  void field(std::string_view name, const T& content) {
    key(name).value(content);
  }

  /// Leaves the member out if there is no value.
  template <class T>
  void field(std::string_view name, const std::optional<T>& content) {
    if (content) field(name, *content);
  }

  /// Returns the text written so far, and empties the buffer.
  std::string take() { return std::exchange(text_, {}); }

 private:
  void token(std::string_view text);

  template <class Body>
  void nest(char open, Body& body, char close) {
    token({&open, 1});
    needs_comma_ = false;
    body();
    text_ += close;
    needs_comma_ = true;
  }

  std::string text_;
  bool needs_comma_ = false;
};

std::string to_json(const Value& tree);

}  // namespace lockstep::inline base
