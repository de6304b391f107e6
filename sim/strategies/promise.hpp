// A finding is about one scenario. A promise is about a planner, for every scenario.
#pragma once

#include "sim/support/enum_set.hpp"
#include "sim/support/names.hpp"

namespace lockstep {

enum class Promise {
  in_bounds,
  no_repeats,
  equal_steps,
  one_short_batch,
  min_batch,
  few_unread,
  worker_balance,
  one_interval,
  exact_resume,
  no_needless_drop,
  rank_balance,
  source_spread,
};

template <>
inline constexpr auto kNames<Promise> =
    names("in-bounds", "no-repeats", "equal-steps", "one-short-batch", "min-batch", "few-unread",
          "worker-balance", "one-interval", "exact-resume", "no-needless-drop", "rank-balance",
          "source-spread");

using Promises = EnumSet<Promise>;

}  // namespace lockstep
