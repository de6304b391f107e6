// Hints are the few fixes printed at the end of a report. Unlike advice they may change any key,
// such as a checkpoint rule or a budget. Each is tried by the command that judged the job.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sim/explore/advise/advise.hpp"

namespace lockstep::explore {

/// Changed scenarios that are safe. Their `growth` is not filled in.
using Hints = std::vector<Fix>;

/// Judges a changed scenario. It may throw an InputError.
using Retry = std::function<Judgement(const Scenario&, const Policy&)>;

/// Returns a Retry that judges as `runner` does. It simulates what `check` cannot decide, with at
/// least the default number of seeds.
Retry retry_with(Runner runner, std::optional<Count> seeds = {});

/// Returns at most three hints. A safe job gets none, nor does one too large for a quick search.
Hints find_hints(const Scenario& scenario, const Judgement& judgement, const Retry& retry);

/// Only some forms of a report show hints, so a command hands its report the search to call.
using LazyHints = std::function<Hints()>;

/// The scenario and the judgement must outlive the search.
LazyHints lazy_hints(const Scenario& scenario, const Judgement& judgement, Runner runner,
                     std::optional<Count> seeds = {});

}  // namespace lockstep::explore
