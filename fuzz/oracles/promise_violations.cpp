#include "fuzz/oracles/promise_violations.hpp"

#include <fmt/core.h>

namespace lockstep::fuzz {
namespace {

std::string evidence(const check::BrokenPromise& broken) {
  using fmt::format;
  const auto [promise, found, allowed, rank, source] = broken;
  switch (promise) {
    case Promise::in_bounds:
      return format("rank {} has an interval outside its source", rank.value_or(0));
    case Promise::no_repeats:
      return format("rows are read again: {}, the first in source {}", found, source.value_or(0));
    case Promise::equal_steps:
      return format("rank {} is short of steps, by {}", rank.value_or(0), found);
    case Promise::one_short_batch:
      return format("rank {} has {} short batches", rank.value_or(0), found);
    case Promise::min_batch:
      return format("rank {} has a batch of {}, under the threshold of {}", rank.value_or(0), found,
                    allowed);
    case Promise::worker_balance:
      return format("workers of rank {} are {} rows apart, and a batch is {}", rank.value_or(0),
                    found, allowed);
    case Promise::one_interval:
      return format("a worker of rank {} reads source {} in several intervals", rank.value_or(0),
                    source.value_or(0));
    case Promise::rank_balance: return format("ranks are {} rows apart", found);
    case Promise::source_spread:
      return format("a rank has {} rows of source {}, where {} is fair", found, source.value_or(0),
                    allowed);
    default: return format("rows are unread: {}, where at most {} may be", found, allowed);
  }
}

}  // namespace

void add_broken_promises(const check::PromiseResult& result, Violations& violations) {
  for (const check::BrokenPromise& broken : result.broken)
    violations.push_back({std::string(name_of(broken.promise)), evidence(broken)});
}

}  // namespace lockstep::fuzz
