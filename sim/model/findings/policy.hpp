#pragma once

#include "sim/model/findings/judgement.hpp"

namespace lockstep::inline model {

/// Each entry of `allow` and `deny` is a finding's id, or several with commas between them.
Policy named_policy(const std::vector<std::string>& allow, const std::vector<std::string>& deny,
                    std::optional<Count> budget);

}  // namespace lockstep::inline model
