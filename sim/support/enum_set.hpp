#pragma once

#include <cstdint>
#include <initializer_list>

namespace lockstep {

/// A set of the values of an enum that has at most 128.
template <class Enum>
class EnumSet {
 public:
  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> values) {
    for (const Enum value : values) insert(value);
  }

  constexpr void insert(Enum value) { bits_ |= bit(value); }
  constexpr void erase(Enum value) { bits_ &= ~bit(value); }
  constexpr bool contains(Enum value) const { return (bits_ & bit(value)) != 0; }
  constexpr bool empty() const { return bits_ == 0; }

  constexpr EnumSet operator|(EnumSet other) const { return EnumSet(bits_ | other.bits_); }
  constexpr EnumSet operator&(EnumSet other) const { return EnumSet(bits_ & other.bits_); }
  constexpr EnumSet operator-(EnumSet other) const { return EnumSet(bits_ & ~other.bits_); }
  friend constexpr bool operator==(EnumSet, EnumSet) = default;

  class Iterator {
   public:
    constexpr explicit Iterator(__uint128_t rest) : rest_(rest) {}
    constexpr Enum operator*() const {
      const auto low = static_cast<std::uint64_t>(rest_);
      return static_cast<Enum>(low != 0
                                   ? __builtin_ctzll(low)
                                   : 64 + __builtin_ctzll(static_cast<std::uint64_t>(rest_ >> 64)));
    }
    constexpr void operator++() { rest_ &= rest_ - 1; }
    friend constexpr bool operator==(Iterator, Iterator) = default;

   private:
    __uint128_t rest_;
  };
  constexpr Iterator begin() const { return Iterator(bits_); }
  constexpr Iterator end() const { return Iterator(0); }

 private:
  constexpr explicit EnumSet(__uint128_t bits) : bits_(bits) {}
  static constexpr __uint128_t bit(Enum value) { return __uint128_t{1} << static_cast<int>(value); }

  __uint128_t bits_ = 0;
};

}  // namespace lockstep
