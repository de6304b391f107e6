// Decides what tells one row of a pass from another, and which rows the pass should read.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "sim/referee/record/script_pass.hpp"

namespace lockstep::referee {

/// How often each row occurs.
using RowBag = std::unordered_map<Count, Count>;

struct RowNames {
  enum class By {
    index,
    fields,     ///< Those that a reference run showed to be the same in every reading.
    whole_row,  ///< Equal rows are one row, but augmentation may make one row look like two.
  };

  Count id(const LoggedBatch& batch, std::size_t row) const;
  std::vector<Count> ids(const PassLog& log) const;

  By by = By::whole_row;
  std::vector<std::size_t> fields;
  /// The loader is meant to repeat rows and to miss others.
  bool is_sample = false;
  std::optional<Count> total;
  /// The rows that one rank reads, in its order. If this is empty, any `total` rows will do.
  std::vector<Count> expected;
};

/// Whether all ranks of a pass index one map-style dataset.
bool share_dataset(const ScriptPass& pass);

/// `whole` is the same loader as a job of one rank has it, or null. Both must have their rows.
RowNames name_rows(const ScriptPass& pass, const PassLog* whole);

RowBag bag_of(const std::vector<Count>& ids);

}  // namespace lockstep::referee
