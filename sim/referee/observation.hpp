// The batches that a real loader was observed to yield.
#pragma once

#include <lockstep/core/shape.hpp>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::referee {

enum class Ending {
  finished,  ///< The loader ended, or no more batches were needed.
  raised,
  unending,
  unobserved,  ///< The probe could not run or read the loader as a real job would.
};

struct ObservedRank {
  std::vector<Count> sizes;
  std::vector<std::vector<Count>> rows;  ///< Each batch's row ids, if rows are identified.
  std::optional<Count> length;
  Ending ending = Ending::finished;
  std::string detail;  ///< The error, an unending loader's progress, or why it went unobserved.
};

/// The ranks in order, up to and including the first that did not finish.
using ObservedPass = std::vector<ObservedRank>;

enum class RowIds {
  none,
  positions,  ///< Each id is the row's position in the data.
  arbitrary,  ///< Ids only tell rows apart, and count from 0 in the order first seen.
};

struct Observation {
  RowIds ids = RowIds::none;
  bool rows_from_dataset = false;  ///< The user gave no row count, so len(loader.dataset) is used.

  /// The uninterrupted pass.
  ObservedPass whole;

  /// The passes before and after a checkpoint. Both are empty unless a resume was tried.
  ObservedPass before;
  ObservedPass after;
  Count resumed_world_size = 0;
  /// Each so many consecutive ranks are parts of one model, and must yield the same rows.
  Count model_parallel = 1;
};

}  // namespace lockstep::referee
