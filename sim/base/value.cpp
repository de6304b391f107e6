#include "sim/base/value.hpp"

#include <bit>
#include <charconv>
#include <cmath>

#include "sim/base/arithmetic.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace lockstep::inline base {
namespace {

template <class Number>
bool parses_whole_text(std::string_view text, Number& number) {
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, number);
  return parsed.ec == std::errc{} && parsed.ptr == end;
}

std::string limit_words(Count limit) {
  if (limit == kMaxCount) return "2^63 - 1";
  const auto bits = static_cast<std::uint64_t>(limit);
  if (limit > 4096 && std::has_single_bit(bits)) {
    return fmt::format("2^{} ({})", std::countr_zero(bits), limit);
  }
  return std::to_string(limit);
}

}  // namespace

Value::Value(Array array) : held_(std::make_unique<Array>(std::move(array))) {}
Value::Value(Object object) : held_(std::make_unique<Object>(std::move(object))) {}
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

const Value* Value::find(std::string_view name) const {
  if (const Object* object = as_object()) {
    for (const Member& member : *object) {
      if (member.name == name) return &member.value;
    }
  }
  return nullptr;
}

std::string Value::describe() const {
  if (const bool* flag = as_bool()) return *flag ? "true" : "false";
  if (const Count* whole = as_whole()) return std::to_string(*whole);
  if (const double* decimal = as_decimal()) return fmt::format("{:#}", *decimal);
  if (const std::string* text = as_text()) return in_quotes(*text);
  if (as_array() != nullptr) return "a list";
  return is_null() ? "null" : "an object";
}

Value parse_number(std::string_view text) {
  if (Count whole = 0; parses_whole_text(text, whole)) return Value(whole);
  if (double decimal = 0; parses_whole_text(text, decimal) && std::isfinite(decimal)) {
    return Value(decimal);
  }
  return Value(text);
}

Count whole_number(const Value& value, std::string_view what, Count min, Count max) {
  const Count* whole = value.as_whole();
  const double* decimal = value.as_decimal();
  if (whole != nullptr ? *whole > max : decimal != nullptr && *decimal >= 0x1p63) {
    bad_input("{} is {}, over the limit of {}", what, value.describe(), limit_words(max));
  }
  if (whole == nullptr) bad_input("{} must be a whole number, not {}", what, value.describe());
  if (*whole < min) bad_input("{} must be at least {}, not {}", what, min, *whole);
  return *whole;
}

const std::string& text_of(const Value& value, std::string_view what) {
  if (value.as_text() == nullptr) bad_input("{}: expected text, not {}", what, value.describe());
  return *value.as_text();
}

bool flag_of(const Value& value, std::string_view what) {
  if (value.as_bool() == nullptr)
    bad_input("{} must be true or false, not {}", what, value.describe());
  return *value.as_bool();
}

double decimal_number(const Value& value, std::string_view what, double min, double max) {
  const Count* whole = value.as_whole();
  if (whole == nullptr && value.as_decimal() == nullptr) {
    bad_input("{} must be a number, not {}", what, value.describe());
  }
  const double number = whole != nullptr ? static_cast<double>(*whole) : *value.as_decimal();
  if (std::isnan(number) || number < min || number > max) {
    bad_input("{} must be from {} to {}, not {}", what, min, max, value.describe());
  }
  return number;
}

}  // namespace lockstep::inline base
