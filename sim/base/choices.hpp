// All randomness comes from a Choices, so a seed replays a run and a fuzzer can steer one.
#pragma once

#include <cstdint>
#include <lockstep/core/shape.hpp>

namespace lockstep::inline base {

/// Scrambles 64 bits one to one (the finaliser of SplitMix64).
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

class Choices {
 public:
  virtual ~Choices() = default;

  /// Returns 0 to `most`. Callers make 0 the simplest case, because shrinking moves towards it.
  virtual Count up_to(Count most) = 0;

  Count between(Count least, Count most) { return least + up_to(most - least); }
  bool one_in(Count odds) { return up_to(odds - 1) == odds - 1; }
};

/// A seed gives the same numbers under every compiler, unlike with <random>'s distributions.
class SeededChoices final : public Choices {
 public:
  /// Each `stream` of a seed is a separate sequence.
  explicit SeededChoices(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(scramble(scramble(seed + kStep) + stream)) {}

  Count up_to(Count most) override {
    state_ += kStep;
    return static_cast<Count>(
        __uint128_t{scramble(state_)} * (static_cast<std::uint64_t>(most) + 1) >> 64);
  }

 private:
  static constexpr std::uint64_t kStep = 0x9E3779B97F4A7C15;

  std::uint64_t state_;
};

}  // namespace lockstep::inline base
