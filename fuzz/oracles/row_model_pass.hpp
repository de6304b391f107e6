// One pass of the row-by-row model: every batch of every rank, with its rows.
#pragma once

#include <vector>

#include "fuzz/oracles/row_model.hpp"

namespace lockstep::fuzz {

struct ModelPass {
  std::vector<RowModel::Rank> ranks;
  std::vector<Count> reads;  ///< reads[row] is how often the row was read.
  Count full_batch = 0;
  bool raises = false;
  bool stalls = false;
  bool has_lanes = false;
  bool skewed = false;
  bool workers_drop = false;
  bool some_cut = false;
  bool all_reach_limit = true;

  bool is_uneven() const;
};

/// No rank takes more than `limit` batches.
ModelPass model_pass(const Job& job, const PassStart& from, Count limit, Budget& rows);

/// Gives 1 for each row that the job's `checkpoint` had consumed before `epoch`, and else 0.
std::vector<Count> reads_before(const Job& job, Count epoch);

}  // namespace lockstep::fuzz
