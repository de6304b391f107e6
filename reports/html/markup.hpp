// HTML that is safe by construction: whatever is not already Markup is escaped on its way in.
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

/// Like fmt::format. In `pattern`, attributes must be quoted.
template <class... Parts>
Markup markup(const char* pattern, const Parts&... parts) {
  const std::tuple safe{escaped(parts)...};
  return {std::apply(
      [&](const auto&... each) { return fmt::vformat(pattern, fmt::make_format_args(each...)); },
      safe)};
}

/// Cuts text that may be of any length, between characters, so that a page stays small.
std::string shortened(std::string_view text, std::size_t most_bytes);

}  // namespace lockstep::reports
