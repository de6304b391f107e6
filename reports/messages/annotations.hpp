#pragma once

#include <functional>
#include <vector>

#include "sim/model/findings/annotation.hpp"
#include "sim/model/findings/judgement.hpp"
#include "sim/model/scenario/scenario.hpp"

namespace lockstep::reports {

/// A finding in a script gets an annotation for each of its lines. Any other gets one, for the key
/// of the scenario that is most to blame. `fix` gives the sentences that follow an error's message.
std::vector<Annotation> annotations_of(const Judgement& judgement, const Scenario& scenario,
                                       const std::function<std::string(const Finding&)>& fix = {});

}  // namespace lockstep::reports
