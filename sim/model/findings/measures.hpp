#pragma once

#include <lockstep/core/shape.hpp>

namespace lockstep::inline model {

/// What an epoch costs. The times are the user's own estimates, put through the plan.
struct Measures {
  Count optimizer_steps = 0;
  double lost_share = 0;
  double repeated_share = 0;
  double idle_share = 0;          ///< The share of the batches' slots that hold no row.
  double read_amplification = 1;  ///< Rows that workers load for each row that is trained on.
  double time_s = 0;
  double rank_hours = 0;
  bool sampled = false;  ///< Rows are drawn at random, and the two shares are of the worst draw.

  double wasted_share() const { return lost_share + repeated_share; }

  void set_shares(Count unread, Count repeated, Count rows) {
    lost_share = rows == 0 ? 0 : static_cast<double>(unread) / static_cast<double>(rows);
    repeated_share = rows == 0 ? 0 : static_cast<double>(repeated) / static_cast<double>(rows);
  }
};

}  // namespace lockstep::inline model
