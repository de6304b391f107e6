// An Order chooses which of the unblocked ranks acts next.
#pragma once

#include <iterator>
#include <vector>

#include "sim/base/arithmetic.hpp"
#include "sim/base/choices.hpp"

namespace lockstep::ring {

struct Turn {
  Count place = 0;  ///< An index into the list of ready ranks.
  Count steps = 1;  ///< The most actions that the rank may take in this turn.
};

class Order {
 public:
  virtual ~Order() = default;
  virtual Turn next(const std::vector<Count>& ready) = 0;
};

/// The worst order for one rank: before each of its actions, all others run until they block.
class SlowRank final : public Order {
 public:
  explicit SlowRank(Count rank) : slow_(rank) {}

  Turn next(const std::vector<Count>& ready) override {
    const Count last = std::ssize(ready) - 1;
    if (ready[last] != slow_) return {last, kMaxCount};
    return last == 0 ? Turn{0, 1} : Turn{last - 1, kMaxCount};
  }

 private:
  Count slow_;
};

/// A random order. Turns of several actions let ranks drift further apart than single actions do.
class ChosenOrder final : public Order {
 public:
  explicit ChosenOrder(Choices& choices) : choices_(choices) {}

  Turn next(const std::vector<Count>& ready) override {
    const Count place = choices_.up_to(std::ssize(ready) - 1);
    return {place, Count{1} << choices_.up_to(5)};
  }

 private:
  Choices& choices_;
};

}  // namespace lockstep::ring
