// Bounds the work on one scenario, so that a huge one ends as `unknown`. Work is counted, never
// timed: the answer is the same on every machine.
#pragma once

#include <cstddef>
#include <exception>
#include <lockstep/core/shape.hpp>

namespace lockstep::inline base {

/// One unit is about one planned interval or one simulated event.
inline constexpr Count kDefaultBudget = 1'000'000'000;

/// What a scenario ran out of. Only `work` grows with the budget.
enum class Limit { work, size, machine_memory };

struct OverBudget : std::exception {
  explicit OverBudget(Limit reached = Limit::work) : limit(reached) {}

  Limit limit;

  const char* what() const noexcept override { return "the work budget is spent"; }
};

class Budget {
 public:
  explicit Budget(Count units = kDefaultBudget) : left_(units) {}

  void spend(Count units) {
    expect(units);
    left_ -= units;
  }

  /// Throws OverBudget now if `units` of upcoming work would not fit. It spends nothing.
  void expect(Count units) const {
    if (units > left_) throw OverBudget();
  }

  Count left() const { return left_; }

  /// Throws OverBudget if a table of `entries` would exceed 256 MiB, whatever the work budget.
  template <class Entry>
  static void hold(std::size_t entries) {
    if (entries > (std::size_t{256} << 20) / sizeof(Entry)) throw OverBudget(Limit::size);
  }

 private:
  Count left_;
};

}  // namespace lockstep::inline base
