// What arithmetic cannot settle, and only playing the job can.
#pragma once

#include "sim/check/judge.hpp"

namespace lockstep::check {

/// Whether one rank could fall so far behind another between two collectives that it times out.
bool may_time_out(const Scenario& scenario, const PassSummary& pass);

/// Whether ranks may differ in their steps, and yet meet in a collective once an epoch.
bool meets_between_epochs(const Scenario& scenario);

/// Adds the doubts that the keys of a run raise, and takes out any finding that they unsettle.
void add_unknown_reasons(const Job& job, const PassSummary& pass, Judgement& judgement);

}  // namespace lockstep::check
