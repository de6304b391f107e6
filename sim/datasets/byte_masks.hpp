// Finds a byte in text 64 places at a time, which lets row counting keep up with reading.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lockstep {

/// Bit i stands for byte i of a block.
using Mask = std::uint64_t;

inline constexpr std::size_t kMaskBytes = 64;
/// Few enough that the text stays in the fastest cache from one search to the next.
inline constexpr std::size_t kMaxMasks = 128;

using Masks = std::array<Mask, kMaxMasks>;

/// Marks where `byte` is in each whole block of the text, which has at most kMaxMasks of them.
void mark(std::string_view text, char byte, Masks& masks);

/// The bits set in the first `count` masks.
std::int64_t count_marks(const Masks& masks, std::size_t count);

}  // namespace lockstep
