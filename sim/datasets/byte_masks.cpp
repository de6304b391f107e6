#include "sim/datasets/byte_masks.hpp"

#include <bit>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace lockstep {
namespace {

#ifdef __x86_64__
[[gnu::target("avx2")]] void mark_with_avx2(std::string_view text, char byte, Masks& masks) {
  const __m256i wanted = _mm256_set1_epi8(byte);
  const auto* halves = reinterpret_cast<const __m256i*>(text.data());
  for (std::size_t i = 0; i < text.size() / kMaskBytes; ++i, halves += 2) {
    const auto low = static_cast<std::uint32_t>(
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves), wanted)));
    const auto high = static_cast<std::uint32_t>(
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves + 1), wanted)));
    masks[i] = Mask{high} << 32 | low;
  }
}

[[gnu::target("popcnt")]] std::int64_t count_with_popcnt(const Masks& masks, std::size_t count) {
  std::int64_t marks = 0;
  for (std::size_t i = 0; i < count; ++i) marks += __builtin_popcountll(masks[i]);
  return marks;
}
#endif

}  // namespace

void mark(std::string_view text, char byte, Masks& masks) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return mark_with_avx2(text, byte, masks);
#endif
  masks.fill(0);
  text.remove_suffix(text.size() % kMaskBytes);
  for (std::size_t at = text.find(byte); at != text.npos; at = text.find(byte, at + 1)) {
    masks[at / kMaskBytes] |= Mask{1} << at % kMaskBytes;
  }
}

std::int64_t count_marks(const Masks& masks, std::size_t count) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("popcnt")) return count_with_popcnt(masks, count);
#endif
  std::int64_t marks = 0;
  for (std::size_t i = 0; i < count; ++i) marks += std::popcount(masks[i]);
  return marks;
}

}  // namespace lockstep
