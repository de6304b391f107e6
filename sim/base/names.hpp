// Converts between enum values and the names that users type, and reports unknown names.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace lockstep::inline base {

/// The names of an enum's values, in order. Each enum gives them by an overload of `names_of`.
template <class Enum>
inline constexpr auto kNames = names_of(Enum{});

template <class... Names>
constexpr auto names(Names... each) {
  return std::array<std::string_view, sizeof...(Names)>{each...};
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return kNames<Enum>[static_cast<std::size_t>(value)];
}

/// The known name that is the fewest edits from `name`, if it is within `max_edits`.
std::optional<std::string_view> nearest(std::string_view name,
                                        std::span<const std::string_view> known,
                                        std::size_t max_edits);

/// Throws an InputError that suggests the nearest known name. `what` is a noun, such as "strategy".
[[noreturn]] void unknown_name(std::string_view what, std::string_view name,
                               std::span<const std::string_view> known);

inline std::size_t index_of(std::string_view what, std::string_view name,
                            std::span<const std::string_view> known) {
  const auto found = std::ranges::find(known, name);
  if (found == known.end()) unknown_name(what, name, known);
  return static_cast<std::size_t>(found - known.begin());
}

template <class Enum>
Enum named(std::string_view what, std::string_view name) {
  return static_cast<Enum>(index_of(what, name, kNames<Enum>));
}

}  // namespace lockstep::inline base
