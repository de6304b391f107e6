#pragma once

#include <string>
#include <vector>

#include "sim/model/findings/finding.hpp"
#include "sim/referee/record/record.hpp"

namespace lockstep::referee {

/// Adds a rank to the site that has this place and operation, or to a new one. Ranks must be added
/// in ascending order.
void add_site(std::vector<Site>& sites, Count rank, const Place& place,
              const std::string& operation);

}  // namespace lockstep::referee
