// Permutation shuffles [0, size) without a table. Saved sampler states count rows in this order, so
// the order must never change.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace lockstep::detail {

/// A Feistel network over the next power of two is applied until the result is below `size`.
class Permutation {
 public:
  using Word = std::uint64_t;

  Permutation(Word size, Word seed, Word epoch) : size_(size) {
    // Narrower halves would make some orders of a few rows far likelier than others.
    constexpr int kFewestBits = 8;
    const int bits = std::max(kFewestBits, static_cast<int>(std::bit_width(size - 1)));
    low_bits_ = bits / 2;
    low_mask_ = (Word{1} << low_bits_) - 1;
    high_mask_ = (Word{1} << (bits - low_bits_)) - 1;
    Word state = mix(mix(seed + kGolden) + epoch);
    for (Word& key : keys_) key = mix(state += kGolden);
  }

  /// This method replaces each position with the row that is shuffled there. All positions go
  /// through the network together, without branches, so that the CPU can overlap them.
  void apply(std::span<Word> places) const {
    std::vector<std::size_t> pending(places.size());
    std::iota(pending.begin(), pending.end(), 0);
    while (!pending.empty()) {
      for (std::size_t round = 0; round < keys_.size(); round += 2) {
        for (const std::size_t i : pending) places[i] = two_rounds(places[i], round);
      }
      std::size_t left = 0;
      for (const std::size_t i : pending) {
        pending[left] = i;
        left += places[i] >= size_ ? 1 : 0;
      }
      pending.resize(left);
    }
  }

 private:
  static constexpr Word kGolden = 0x9E3779B97F4A7C15;

  Word two_rounds(Word word, std::size_t round) const {
    const Word low = word & low_mask_;
    const Word high = ((word >> low_bits_) + mix(low + keys_[round])) & high_mask_;
    return high << low_bits_ | ((low + mix(high + keys_[round + 1])) & low_mask_);
  }

  /// This is the finaliser of SplitMix64.
  static Word mix(Word word) {
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
    word = (word ^ word >> 27) * 0x94D049BB133111EB;
    return word ^ word >> 31;
  }

  Word size_;
  int low_bits_;
  Word low_mask_;
  Word high_mask_;
  std::array<Word, 6> keys_{};
};

}  // namespace lockstep::detail
