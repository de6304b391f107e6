// A line of JSON from the probe. The script can corrupt it, so every field is checked.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/base/json.hpp"
#include "sim/base/value.hpp"
#include "sim/referee/record/events.hpp"

namespace lockstep::referee {

/// A field that is missing gives zero, false or nothing. One of another type is an InputError.
class Fields {
 public:
  explicit Fields(std::string_view json) : value_(parse_json(json, "the probe's report")) {}

  const Value* find(std::string_view name) const {
    const Value* field = value_.find(name);
    return field == nullptr || field->is_null() ? nullptr : field;
  }
  std::optional<Count> maybe(std::string_view name) const {
    return find(name) ? std::optional(number_of(*find(name))) : std::nullopt;
  }
  Count number(std::string_view name) const { return maybe(name).value_or(0); }
  bool flag(std::string_view name) const { return find(name) && flag_of(*find(name), name); }
  std::string text(std::string_view name) const {
    return find(name) ? text_of(*find(name), name) : "";
  }
  std::span<const Value> list(std::string_view name) const { return items_of(find(name)); }
  std::vector<Count> numbers(std::string_view name) const { return numbers_of(find(name)); }
  std::vector<std::string> texts(std::string_view name) const {
    std::vector<std::string> all;
    for (const Value& item : list(name)) all.push_back(text_of(item, name));
    return all;
  }
  Place place() const { return place_of(&value_); }
  Place place(std::string_view name) const { return place_of(find(name)); }

  static std::vector<Count> numbers_of(const Value* value) {
    std::vector<Count> all;
    for (const Value& item : items_of(value)) all.push_back(number_of(item));
    return all;
  }

 private:
  static Place place_of(const Value* value) {
    const Value* file = value != nullptr ? value->find("file") : nullptr;
    const Value* line = value != nullptr ? value->find("line") : nullptr;
    if (file == nullptr || line == nullptr) return {};
    return {text_of(*file, "file"), number_of(*line)};
  }
  static Count number_of(const Value& value) {
    return whole_number(value, "a number from the probe", -(Count{1} << 60), Count{1} << 60);
  }
  static std::span<const Value> items_of(const Value* value) {
    const Array* items = value != nullptr ? value->as_array() : nullptr;
    return items != nullptr ? *items : std::span<const Value>();
  }

  Value value_;
};

}  // namespace lockstep::referee
