// Counts the rows that a pass used, missed and used again.
#pragma once

#include <optional>
#include <vector>

#include "sim/referee/judge/row_names.hpp"
#include "sim/referee/record/watch.hpp"

namespace lockstep::referee {

/// The logs whose reads count. Of the ranks that read the same rows by design, such as the parts of
/// one model or ranks that each run a whole validation, only the first does.
std::vector<const PassLog*> counted_ranks(const ScriptPass& pass, const RowNames& names,
                                          const Watch& watch);

struct RowTally {
  Count reads = 0;
  std::optional<Count> unread;
  std::optional<Count> repeated;
  Count most_reads = 1;
  /// Of the unread rows, those that the loop was given and chose to pass over.
  Count filtered = 0;
  /// In a sample, the reads of ranks or workers that draw the very same rows as another.
  Count copied = 0;
};

RowTally tally_rows(const std::vector<const PassLog*>& logs, const RowNames& names);

/// Whether each rank reads every W-th row of the data.
bool is_strided(const ScriptPass& pass, const RowNames& names);

}  // namespace lockstep::referee
