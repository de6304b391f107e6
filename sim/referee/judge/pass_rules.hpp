// Puts what a script's pass did into the terms of `check`, whose rules and budgets then apply.
#pragma once

#include "sim/referee/judge/row_tally.hpp"

namespace lockstep::referee {

/// The rows of a pass that nothing has excused so far.
struct RowFaults {
  Count total = 0;
  Count reads = 0;
  Count unread = 0;
  Count repeated = 0;
  Count most_reads = 1;
  bool is_cut = false;  ///< The job stopped before its loaders ran out.
};

/// A sampler's own padding or dropped tail, in training, is a warning whatever its share.
Judgement apply_pass_rules(const ScriptPass& pass, const RowFaults& rows,
                           const AttemptRecord& record, const ScriptJob& script);

/// Whether the repeats are no more than fill up the last batches.
bool is_padding(const ScriptPass& pass, const RowFaults& rows);

}  // namespace lockstep::referee
