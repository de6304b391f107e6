// What a real loader was seen to yield, when someone else ran it.
#pragma once

#include <lockstep/core/shape.hpp>
#include <optional>
#include <string>
#include <vector>

namespace lockstep {

enum class Ending {
  finished,  ///< By itself, or because no more batches were wanted.
  raised,
  unending,
};

struct ObservedRank {
  std::vector<Count> sizes;
  std::vector<std::vector<Count>> rows;  ///< Of each batch, if rows are identified.
  std::optional<Count> length;
  Ending ending = Ending::finished;
  std::string detail;  ///< The error, or how far an unending loader had got.
};

/// In order of rank. It stops at the first that did not finish.
using ObservedPass = std::vector<ObservedRank>;

enum class RowIds {
  none,
  positions,  ///< Each is the row's place in the data.
  arbitrary,  ///< They only tell rows apart: numbered from 0 as they were first seen.
};

struct Observation {
  RowIds ids = RowIds::none;

  /// With no interruption.
  ObservedPass whole;

  /// Up to a checkpoint, and from it on. Both are empty unless a resume was tried.
  ObservedPass before;
  ObservedPass after;
  Count resumed_world_size = 0;
};

}  // namespace lockstep
