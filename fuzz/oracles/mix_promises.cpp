#include "fuzz/oracles/mix_promises.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/base/arithmetic.hpp"
#include "sim/model/loaders/job.hpp"

namespace lockstep::fuzz {
namespace {

/// An epoch may have 2^62 rows, so only this many are walked at its start, middle and end.
constexpr Count kMixRowsWalked = 48;
constexpr Count kMixEpochsWalked = 3;

class MixJudge {
 public:
  MixJudge(const Scenario& scenario, const MixArithmetic& arithmetic)
      : scenario_(scenario), arithmetic_(arithmetic), order_(mix_order(scenario)) {}

  std::string share_fault() const {
    const std::vector<Count> shares = arithmetic_.shares(order_, scenario_);
    const std::vector<double>& weights = scenario_.mix_weights;
    const long double all_weights = std::accumulate(weights.begin(), weights.end(), 0.0L);
    const auto rows = static_cast<long double>(order_.rows());
    const long double own_rounding = rows * 0x1p-56L;
    __int128_t total = 0;
    for (std::size_t source = 0; source < shares.size(); ++source) {
      const long double exact = rows * weights[source] / all_weights;
      const long double error = std::abs(static_cast<long double>(shares[source]) - exact);
      if (error >= 1 + own_rounding || (weights[source] == 0 && shares[source] != 0)) {
        return fmt::format("source {} gives {} rows, and its share is {:.2f}", source,
                           shares[source], static_cast<double>(exact));
      }
      total += shares[source];
    }
    return total == order_.rows() ? "" : "the shares do not add up to the rows of an epoch";
  }

  std::string spread_fault() const {
    const Count rows = order_.rows();
    for (const Count start : {Count{0}, rows / 2, std::max<Count>(rows - kMixRowsWalked, 0)}) {
      const Count end = start + std::min(kMixRowsWalked, rows - start);
      std::vector<Count> given = order_.given_before(start);
      for (Count position = start; position < end; ++position) {
        const Count source = arithmetic_.source_at(order_, position);
        const Count before = given.at(source)++;
        if (!is_even(source, before, position) || !is_even(source, before + 1, position + 1)) {
          return fmt::format("source {} is two rows or more from an even spread at position {}",
                             source, position);
        }
      }
      if (given != order_.given_before(end))
        return fmt::format("a worker that starts at position {} skips or repeats rows", end);
    }
    return order_.given_before(rows) == order_.shares() ? "" : "an epoch ends short of a share";
  }

  std::string rounds_fault() const {
    for (Count source = 0; source < std::ssize(scenario_.rows); ++source) {
      const Count share = order_.shares()[source];
      const Count epochs = share == 0 ? 0 : std::min(kMixEpochsWalked, kMaxCount / share);
      for (Count epoch = 0; epoch < epochs; ++epoch) {
        for (const Count given : {Count{0}, share / 2, share - 1}) {
          if (!goes_on_in_turn(source, epoch, given)) {
            return fmt::format("source {} does not go on with its next row in epoch {}", source,
                               epoch);
          }
        }
      }
    }
    return "";
  }

 private:
  bool is_even(Count source, Count given, Count position) const {
    const __int128_t rows = order_.rows();
    const __int128_t error = given * rows - __int128_t{order_.shares()[source]} * position;
    return -2 * rows < error && error < 2 * rows;
  }

  /// The rows of all earlier rounds and of this one so far must be all that the source has given.
  bool goes_on_in_turn(Count source, Count epoch, Count given) const {
    const Count share = order_.shares()[source];
    const Count size = scenario_.rows[source];
    const auto [round, positions] = arithmetic_.round_part(order_, source, epoch, {given, share});
    const Count rows = positions.end - positions.start;
    return positions.start >= 0 && rows > 0 && positions.end <= size && rows <= share - given &&
           (positions.end == size || rows == share - given) &&
           __int128_t{round} * size + positions.start == __int128_t{epoch} * share + given;
  }

  const Scenario& scenario_;
  const MixArithmetic& arithmetic_;
  MixOrder order_;
};

}  // namespace

Violations broken_mix_promises(const Scenario& scenario, const MixArithmetic& arithmetic) {
  const MixJudge judge(scenario, arithmetic);
  Violations violations{{"mix-share", judge.share_fault()},
                        {"mix-spread", judge.spread_fault()},
                        {"mix-rounds", judge.rounds_fault()}};
  std::erase_if(violations, [](const Violation& each) { return each.detail.empty(); });
  return violations;
}

}  // namespace lockstep::fuzz
