// Finds what arithmetic cannot decide about a job, and only simulation can.
#pragma once

#include "sim/check/judge.hpp"

namespace lockstep::check {

/// Whether one rank could fall so far behind another between two collectives that it times out.
bool may_time_out(const Job& job, const PassSummary& pass);

/// Whether the verdict could change with the rows that a filter keeps, or with their costs.
bool verdict_depends_on_data(const Job& job);

/// Adds the unknown reasons that the scenario raises, and removes findings that they invalidate.
void add_unknown_reasons(const Job& job, const PassSummary& pass, Judgement& judgement);

}  // namespace lockstep::check
