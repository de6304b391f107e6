// Counts the rows that a pass used, missed and used again.
#pragma once

#include <optional>
#include <vector>

#include "sim/referee/judge/roles.hpp"
#include "sim/referee/judge/row_names.hpp"
#include "sim/referee/judge/weights.hpp"

namespace lockstep::referee {

/// Which ranks read the same rows, and whose reads count.
struct Sharing {
  /// Of the ranks that read the same rows by design, only the first is among these.
  std::vector<const PassLog*> counted;
  Readers readers;
  EnumSet<Allowance> allowances;
};

Sharing sharing_of(const ScriptPass& pass, const RowNames& names, const AttemptRecord& record);

struct RowTally {
  Count reads = 0;
  Count distinct = 0;
  std::optional<Count> unread;
  std::optional<Count> repeated;
  Count most_reads = 1;
  /// Of the unread rows, those that the loop was given and passed over.
  Count skipped = 0;
  /// In a sample, the reads of ranks or workers that draw the very same rows as another.
  Count copied = 0;
};

RowTally tally_rows(const std::vector<const PassLog*>& logs, const Expectation& expected);

/// Whether each rank reads every W-th row of the data.
bool is_strided(const ScriptPass& pass, const Expectation& expected);

}  // namespace lockstep::referee
