#include "sim/base/json_writer.hpp"

#include <fmt/format.h>

#include "sim/base/json.hpp"

namespace lockstep::inline base {

void JsonWriter::token(std::string_view text) {
  if (needs_comma_) text_ += ',';
  text_ += text;
  needs_comma_ = true;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  text_ += ':';
  needs_comma_ = false;
  return *this;
}

void JsonWriter::value(std::string_view text) { token(json_string(text)); }

void JsonWriter::value(Count whole) {
  const fmt::format_int digits(whole);
  token({digits.data(), digits.size()});
}

void JsonWriter::value(double decimal) { token(fmt::format("{}", decimal)); }

void JsonWriter::value(const Value& tree) {
  if (const bool* flag = tree.as_bool()) return value(*flag);
  if (const Count* whole = tree.as_whole()) return value(*whole);
  if (const double* decimal = tree.as_decimal()) return value(*decimal);
  if (const std::string* text = tree.as_text()) return value(*text);
  if (const Array* items = tree.as_array()) return value(*items);
  if (tree.is_null()) return token("null");
  object([&] {
    for (const Member& member : *tree.as_object()) field(member.name, member.value);
  });
}

std::string to_json(const Value& tree) {
  JsonWriter json;
  json.value(tree);
  return json.take();
}

}  // namespace lockstep::inline base
