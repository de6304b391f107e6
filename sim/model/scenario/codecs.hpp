// Reads each kind of key from a Value, and writes it back. Only keys.cpp needs these.
#pragma once

#include <type_traits>

#include "sim/model/scenario/keys.hpp"

namespace lockstep::inline model::codec {

template <class T>
concept Enum = std::is_enum_v<T>;

const Array& list(const KeyInfo& key, const Value& value);

void read(const KeyInfo& key, const Value& value, bool& flag);
void read(const KeyInfo& key, const Value& value, Count& whole);
void read(const KeyInfo& key, const Value& value, double& number);
void read(const KeyInfo& key, const Value& value, std::string& text);
void read(const KeyInfo& key, const Value& value, std::vector<Count>& wholes);
void read(const KeyInfo& key, const Value& value, std::vector<DataEntry>& entries);
void read(const KeyInfo& key, const Value& value, BatchRun& run);
void read(const KeyInfo& key, const Value& value, BatchLimit& limit);
void read(const KeyInfo& key, const Value& value, PerRank& per_rank);
void read(const KeyInfo& key, const Value& value, Restart& restart);
void read(const KeyInfo& key, const Value& value, CheckpointState& state);

template <Enum T>
void read(const KeyInfo& key, const Value& value, T& choice) {
  std::string name;
  read(key, value, name);
  choice = named<T>(key.name, name);
}

template <class T>
void read(const KeyInfo& key, const Value& value, std::vector<T>& items) {
  const Array& array = list(key, value);
  items.assign(array.size(), T{});
  for (std::size_t i = 0; i < array.size(); ++i) read(key, array[i], items[i]);
}

template <class T>
void read(const KeyInfo& key, const Value& value, std::optional<T>& maybe) {
  maybe.reset();
  if (!value.is_null()) read(key, value, maybe.emplace());
}

Value write(const BatchRun& run);
Value write(const BatchLimit& limit);
Value write(const PerRank& per_rank);
Value write(const Restart& restart);
Value write(const CheckpointState& state);

template <class T>
  requires std::is_constructible_v<Value, const T&>
Value write(const T& plain) {
  return Value(plain);
}

template <Enum T>
Value write(const T& choice) {
  return Value(name_of(choice));
}

template <class T>
Value write(const std::vector<T>& items) {
  Array array;
  array.reserve(items.size());
  for (const T& item : items) array.push_back(write(item));
  return Value(std::move(array));
}

template <class T>
Value write(const std::optional<T>& maybe) {
  return maybe ? write(*maybe) : Value();
}

template <class T>
inline constexpr Syntax kSyntax = Enum<T> ? Syntax::word : Syntax::json;
template <class T>
inline constexpr Syntax kSyntax<std::optional<T>> = kSyntax<T>;
template <Enum T>
inline constexpr Syntax kSyntax<std::vector<T>> = Syntax::words;
template <>
inline constexpr Syntax kSyntax<bool> = Syntax::boolean;
template <>
inline constexpr Syntax kSyntax<Count> = Syntax::whole;
template <>
inline constexpr Syntax kSyntax<double> = Syntax::number;
template <>
inline constexpr Syntax kSyntax<BatchLimit> = Syntax::number;
template <>
inline constexpr Syntax kSyntax<std::string> = Syntax::word;
template <>
inline constexpr Syntax kSyntax<PerRank> = Syntax::wholes;
template <>
inline constexpr Syntax kSyntax<std::vector<Count>> = Syntax::wholes;
template <>
inline constexpr Syntax kSyntax<std::vector<double>> = Syntax::numbers;
template <>
inline constexpr Syntax kSyntax<std::vector<std::string>> = Syntax::words;
template <>
inline constexpr Syntax kSyntax<std::vector<DataEntry>> = Syntax::paths;

template <class T>
constexpr std::span<const std::string_view> choices() {
  if constexpr (Enum<T>) {
    return kNames<T>;
  } else if constexpr (requires { typename T::value_type; }) {
    return choices<typename T::value_type>();
  } else {
    return {};
  }
}

}  // namespace lockstep::inline model::codec
