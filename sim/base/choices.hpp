// The one source of chance. Whatever varies in a run is drawn from here, so a run can be replayed
// from its seed, and a fuzzer can steer it by giving the choices itself.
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

  /// A number from 0 to `most`. Callers make 0 the plainest case, since shrinking moves towards it.
  virtual Count up_to(Count most) = 0;

  Count between(Count least, Count most) { return least + up_to(most - least); }
  bool one_in(Count odds) { return up_to(odds - 1) == odds - 1; }
};

/// The same numbers from one seed under every compiler, which <random>'s distributions do not give.
class SeededChoices final : public Choices {
 public:
  /// Each `strand` of a seed is a sequence of its own.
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
