// Whether an epoch that was resumed still read its rows. `run` and `check_loader` share this rule.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace lockstep::referee {

/// An epoch, or the part of one between two restarts.
struct EpochPart {
  std::vector<Count> rows;  ///< Their ids, in the order of the optimizer steps.
  bool is_over = false;     ///< The loaders ran out.
  Count ranks = 0;
  Count global_batch = 0;
  Count accumulation = 1;
  bool is_resumed = false;
};

struct EpochFaults {
  bool any() const { return loses || adds; }

  bool loses = false;
  bool adds = false;
};

/// Any order will do, and another shape may leave another tail to drop or to pad. `total` is the
/// number of rows in the data, if that is known.
EpochFaults compare_epoch(const EpochPart& uninterrupted, std::span<const EpochPart> parts,
                          std::optional<Count> total);

/// The rows that `found` lacks, and those that it has too often, each as many times as that.
struct RowDifference {
  std::vector<Count> skipped;
  std::vector<Count> reread;
};

RowDifference difference_of(std::vector<Count> expected, std::vector<Count> found);

std::vector<Count> rows_of(std::span<const EpochPart> parts);

}  // namespace lockstep::referee
