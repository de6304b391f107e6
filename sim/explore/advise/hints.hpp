// The few changes that end a report. Unlike advice they may be to any key, such as a checkpoint
// rule or a budget, and each was tried on the job by the verb that judged it.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sim/explore/advise/advise.hpp"

namespace lockstep::explore {

/// Changed scenarios that are safe. Their outlook is not filled in.
using Hints = std::vector<Fix>;

/// Judges a changed scenario. It may throw an InputError.
using Retry = std::function<Judgement(const Scenario&, const Policy&)>;

/// Judges as that verb does. What `check` cannot settle is simulated, with no fewer seeds than the
/// default.
Retry retry_with(Runner runner, std::optional<Count> seeds = {});

/// At most three, within a small amount of work: a huge job gets none. Nor does a safe one.
Hints find_hints(const Scenario& scenario, const Judgement& judgement, const Retry& retry);

}  // namespace lockstep::explore
