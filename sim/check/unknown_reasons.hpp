// Finds what arithmetic cannot decide about a job, and only simulation can.
#pragma once

#include "sim/check/judge.hpp"

namespace lockstep::check {

/// Whether one rank could fall so far behind another between two collectives that it times out.
bool may_time_out(const Scenario& scenario, const PassSummary& pass);

/// Whether ranks may differ in batch count and still meet in a collective once an epoch.
bool meets_between_epochs(const Scenario& scenario);

/// Adds the unknown reasons that the scenario raises, and removes findings that they invalidate.
void add_unknown_reasons(const Job& job, const PassSummary& pass, Judgement& judgement);

}  // namespace lockstep::check
