// A promise is a property that a planner has in every scenario. A finding is about one scenario.
#pragma once

#include "sim/base/enum_set.hpp"
#include "sim/base/names.hpp"

namespace lockstep::inline model {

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

constexpr auto names_of(Promise /*any*/) {
  return names("in-bounds", "no-repeats", "equal-steps", "one-short-batch", "min-batch",
               "few-unread", "worker-balance", "one-interval", "exact-resume", "no-needless-drop",
               "rank-balance", "source-spread");
}

using Promises = EnumSet<Promise>;

}  // namespace lockstep::inline model
