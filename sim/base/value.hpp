// The tree that JSON, TOML and flags are parsed into. It hides the parsers from other files.
#pragma once

#include <cstddef>
#include <lockstep/core/shape.hpp>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace lockstep::inline base {

inline constexpr std::size_t kMaxNesting = 32;
inline constexpr std::size_t kMaxListLength = 10'000'000;

class Value;
struct Member;
using Array = std::vector<Value>;
using Object = std::vector<Member>;

/// A Value is two words wide, so ten million fit in memory. Each `as_` gives null for another type.
class Value {
 public:
  Value() = default;
  explicit Value(bool flag) : held_(flag) {}
  explicit Value(Count whole) : held_(whole) {}
  explicit Value(double decimal) : held_(decimal) {}
  explicit Value(std::string_view text) : held_(std::make_unique<std::string>(text)) {}
  explicit Value(const char* text) : Value(std::string_view(text)) {}
  explicit Value(Array array);
  explicit Value(Object object);
  Value(Value&& other) noexcept;
  Value& operator=(Value&& other) noexcept;
  ~Value();

  bool is_null() const { return held_.index() == 0; }
  const bool* as_bool() const { return std::get_if<bool>(&held_); }
  const Count* as_whole() const { return std::get_if<Count>(&held_); }
  /// A number with a point or an exponent, or one too large for a Count.
  const double* as_decimal() const { return std::get_if<double>(&held_); }
  const std::string* as_text() const { return boxed<std::string>(); }
  const Array* as_array() const { return boxed<Array>(); }
  const Object* as_object() const { return boxed<Object>(); }

  /// Moves the items out of a list.
  Array take_array() { return std::move(*std::get<std::unique_ptr<Array>>(held_)); }

  /// The member of that name, if this is an object that has one.
  const Value* find(std::string_view name) const;

  /// Describes the value for an error message: "1.5", "'eight'", "a list".
  std::string describe() const;

 private:
  template <class T>
  const T* boxed() const {
    const auto* box = std::get_if<std::unique_ptr<T>>(&held_);
    return box != nullptr ? box->get() : nullptr;
  }

  std::variant<std::monostate, bool, Count, double, std::unique_ptr<std::string>,
               std::unique_ptr<Array>, std::unique_ptr<Object>>
      held_;
};

struct Member {
  std::string name;
  Value value;
  Count line = 0;  ///< The line in the file, or 0 if it is not known.
};

/// Parses a decimal number with no space or plus sign. Other text is returned as a text Value.
Value parse_number(std::string_view text);

/// These four return the value as one type. A wrong type or range is an InputError naming `what`.
Count whole_number(const Value& value, std::string_view what, Count min, Count max);

const std::string& text_of(const Value& value, std::string_view what);

bool flag_of(const Value& value, std::string_view what);

double decimal_number(const Value& value, std::string_view what, double min, double max);

}  // namespace lockstep::inline base
