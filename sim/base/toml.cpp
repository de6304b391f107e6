#include "sim/base/toml.hpp"

#include <toml++/toml.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace lockstep::inline base {
namespace {

/// Returns the position just past the string that opens at `at`.
std::size_t skip_string(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string triple(3, quote);
  const bool multiline = text.substr(at, 3) == triple;
  for (at += multiline ? 3 : 1; at < text.size(); ++at) {
    if (quote == '"' && text[at] == '\\') {
      ++at;
    } else if (!multiline && (text[at] == quote || text[at] == '\n')) {
      return at + 1;
    } else if (multiline && text.substr(at, 3) == triple) {
      return std::min(text.find_first_not_of(quote, at), text.size());
    }
  }
  return text.size();
}

/// toml++ overflows its stack on a long dotted key and needs over 100 bytes for each value, so
/// nesting and values are counted before it sees the text.
void check_limits(std::string_view text, std::string_view origin) {
  std::size_t dots = 0;
  std::size_t depth = 0;
  std::size_t values = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char letter = text[at];
    if (letter == '"' || letter == '\'') {
      at = skip_string(text, at);
    } else {
      at = letter == '#' ? std::min(text.find('\n', at), text.size()) : at + 1;
    }
    if (letter == '.') ++dots;
    if (letter == '\n' || letter == ',' || letter == '=') dots = 0;
    if (letter == ',' || letter == '=') ++values;
    if (letter == '[' || letter == '{') ++depth;
    if ((letter == ']' || letter == '}') && depth > 0) --depth;
    if (dots + depth > kMaxNesting) {
      bad_input("{}:{}: nested deeper than the limit of 32", origin,
                1 + std::ranges::count(text.substr(0, at), '\n'));
    }
    if (values > kMaxListLength + 1000) {
      bad_input("{}: over the limit of 10^7 (10000000) values in a TOML file", origin);
    }
  }
}

Value convert(const toml::node& node, std::string_view origin, std::size_t depth) {
  if (const auto* flag = node.as_boolean()) return Value(flag->get());
  if (const auto* whole = node.as_integer()) return Value(Count{whole->get()});
  if (const auto* decimal = node.as_floating_point()) return Value(decimal->get());
  if (const auto* text = node.as_string()) return Value(text->get());
  const Count line = node.source().begin.line;
  if (!node.is_array() && !node.is_table()) {
    bad_input("{}:{}: no key takes a date or a time; put it in quotes", origin, line);
  }
  if (depth == kMaxNesting) bad_input("{}:{}: nested deeper than the limit of 32", origin, line);
  if (const auto* items = node.as_array()) {
    Array array;
    array.reserve(items->size());
    for (const toml::node& item : *items) array.push_back(convert(item, origin, depth + 1));
    return Value(std::move(array));
  }
  Object object;
  for (const auto& [key, item] : *node.as_table()) {
    object.push_back(
        {std::string(key.str()), convert(item, origin, depth + 1), key.source().begin.line});
  }
  std::ranges::stable_sort(object, {}, &Member::line);
  return Value(std::move(object));
}

}  // namespace

Value parse_toml(std::string_view text, std::string_view origin) {
  check_limits(text, origin);
  try {
    return convert(toml::parse(text), origin, 0);
  } catch (const toml::parse_error& error) {
    bad_input("{}:{}: not valid TOML: {}", origin, error.source().begin.line,
              printable(error.description()));
  }
}

}  // namespace lockstep::inline base
