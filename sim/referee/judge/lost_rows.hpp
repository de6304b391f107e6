// Asks other runs whether a job means to leave out the rows that a pass did not use.
#pragma once

#include "sim/referee/judge/comparisons.hpp"
#include "sim/referee/judge/row_tally.hpp"

namespace lockstep::referee {

enum class Intent { meant, not_meant, unknown };

/// For a loop that ends before its loader on every rank.
Intent intent_of_early_stop(const ScriptPass& pass, const RowTally& tally, Count world_size,
                            Comparisons& others);

/// For a loop that passes over batches which no other rank uses.
Intent intent_of_skips(const ScriptPass& pass, const RowTally& tally, Count world_size,
                       Comparisons& others);

/// The rows that the ranks' loaders still had, or had fetched ahead, when their loops ended.
Count rows_left_over(const ScriptPass& pass, const Sharing& sharing, Count world_size,
                     Comparisons& others);

/// For a job that cannot run on one rank: the distinct rows of its loaders on twice the ranks.
std::optional<Count> rows_on_twice_the_ranks(const ScriptPass& pass, const RowNames& names,
                                             Count world_size, Comparisons& others);

}  // namespace lockstep::referee
