// Who moves next, of the ranks that the signals let move.
#pragma once

#include <iterator>
#include <vector>

#include "sim/base/arithmetic.hpp"
#include "sim/base/choices.hpp"

namespace lockstep::ring {

struct Turn {
  Count place = 0;  ///< In the list of ready ranks.
  Count steps = 1;  ///< The most that it may take.
};

class Order {
 public:
  virtual ~Order() = default;
  virtual Turn next(const std::vector<Count>& ready) = 0;
};

/// The most adverse order for one rank: before each of its steps, all the others run as far ahead
/// as the signals allow.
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

/// Any order can be drawn. Turns of several steps let ranks drift further apart than single ones.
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
