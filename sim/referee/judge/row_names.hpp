// Decides what tells one row of a pass from another, and which rows the pass should read.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "sim/referee/record/script_pass.hpp"

namespace lockstep::referee {

/// How often each row occurs.
using RowBag = std::unordered_map<Count, Count>;

RowBag bag_of(const std::vector<Count>& ids);

struct RowNames {
  enum class By {
    index,
    fields,     ///< Those that a reference run showed to be the same in every reading.
    whole_row,  ///< Equal rows are one row, but augmentation may make one row look like two.
  };

  /// Appends the ids of a batch's rows. Rows that were never fetched have one only by index.
  void add_ids(const LoggedBatch& batch, std::vector<Count>& ids) const;
  std::vector<Count> ids(const PassLog& log) const;
  std::vector<Count> used_ids(const PassLog& log) const;

  By by = By::whole_row;
  std::vector<std::size_t> fields;
};

/// What a loader is meant to give in one pass.
struct Expectation {
  RowNames names;
  std::optional<Count> total;
  /// The rows that one rank reads, in its order. If this is empty, any `total` rows will do.
  std::vector<Count> rows;
  /// The loader draws at random, or goes round its rows, so it may repeat some and miss others.
  bool is_sample = false;
  /// It gives each row several times in a row, so neighbouring ranks are meant to get the same.
  bool repeats_in_place = false;
};

/// Whether all ranks of a pass index one map-style dataset.
bool share_dataset(const ScriptPass& pass);

/// `whole` is the same loader as a job of one rank has it, or null. Both must have their rows.
Expectation expectation_of(const ScriptPass& pass, const PassLog* whole);

}  // namespace lockstep::referee
