// Markup is HTML that is safe by construction: markup() escapes any part that is not Markup.
#pragma once

#include <fmt/core.h>

#include <string>
#include <tuple>
#include <type_traits>

#include "reports/messages/escapes.hpp"

namespace lockstep::reports {

struct Markup {
  std::string html;

  bool empty() const { return html.empty(); }

  Markup& operator+=(const Markup& more) {
    html += more.html;
    return *this;
  }

  friend Markup operator+(Markup first, const Markup& second) {
    first += second;
    return first;
  }
};

inline std::string_view escaped(const Markup& part) { return part.html; }
inline std::string escaped(std::string_view text) { return markup_text(text); }

template <class Number>
  requires std::is_arithmetic_v<Number>
Number escaped(Number value) {
  return value;
}

/// This function works like fmt::format. Attribute values in `pattern` must be quoted.
template <class... Parts>
Markup markup(const char* pattern, const Parts&... parts) {
  const std::tuple safe{escaped(parts)...};
  return {std::apply(
      [&](const auto&... each) { return fmt::vformat(pattern, fmt::make_format_args(each...)); },
      safe)};
}

/// Text longer than `most_bytes` is cut at a UTF-8 character boundary, and "..." is appended.
std::string shortened(std::string_view text, std::size_t most_bytes);

}  // namespace lockstep::reports
