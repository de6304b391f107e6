#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

namespace lockstep::inline base {

/// A set of the values of an enum that has at most `Size` of them.
template <class Enum, std::size_t Size = 64>
class EnumSet {
  static_assert(Size <= 128);
  using Bits = std::conditional_t<Size <= 64, std::uint64_t, __uint128_t>;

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
    constexpr explicit Iterator(Bits rest) : rest_(rest) {}
    constexpr Enum operator*() const {
      const auto low = static_cast<std::uint64_t>(rest_);
      if (Size <= 64 || low != 0) return static_cast<Enum>(std::countr_zero(low));
      const auto high = static_cast<std::uint64_t>(__uint128_t{rest_} >> 64);
      return static_cast<Enum>(64 + std::countr_zero(high));
    }
    constexpr void operator++() { rest_ &= rest_ - 1; }
    friend constexpr bool operator==(Iterator, Iterator) = default;

   private:
    Bits rest_;
  };
  constexpr Iterator begin() const { return Iterator(bits_); }
  constexpr Iterator end() const { return Iterator(0); }

 private:
  constexpr explicit EnumSet(Bits bits) : bits_(bits) {}
  static constexpr Bits bit(Enum value) { return Bits{1} << static_cast<int>(value); }

  Bits bits_ = 0;
};

}  // namespace lockstep::inline base
