// What a real loader was seen to yield, when someone else ran it.
#pragma once

#include <lockstep/core/shape.hpp>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::referee {

enum class Ending {
  finished,  ///< By itself, or because no more batches were wanted.
  raised,
  unending,
  unobserved,  ///< It could not be run or read as in a real job, which is no fault of its own.
};

struct ObservedRank {
  std::vector<Count> sizes;
  std::vector<std::vector<Count>> rows;  ///< Of each batch, if rows are identified.
  std::optional<Count> length;
  Ending ending = Ending::finished;
  std::string detail;  ///< The error, how far an unending loader had got, or what hid it.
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
  bool rows_from_dataset = false;  ///< The user gave no total, so any is len(loader.dataset).

  /// With no interruption.
  ObservedPass whole;

  /// Up to a checkpoint, and from it on. Both are empty unless a resume was tried.
  ObservedPass before;
  ObservedPass after;
  Count resumed_world_size = 0;
};

}  // namespace lockstep::referee
