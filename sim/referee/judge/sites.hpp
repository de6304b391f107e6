#pragma once

#include <string>
#include <vector>

#include "sim/model/findings/finding.hpp"
#include "sim/referee/record/groups.hpp"

namespace lockstep::referee {

/// Adds a rank to the site that has this place and operation, or to a new one. Ranks must be added
/// in ascending order.
Site& add_site(std::vector<Site>& sites, Count rank, const Place& place,
               const std::string& operation, Site::Role role = Site::Role::stands);

/// Adds the site of an operation, and that of the forward pass that led to it.
void add_operation(std::vector<Site>& sites, Count rank, const Place& place,
                   const Operation& operation, bool with_sizes);

/// A finding about all the ranks of a meeting.
Finding finding_at(FindingId id, Severity severity, Cause cause, const Meeting& meeting);

/// The path from the working directory, if the file is below it.
std::string shown_path(const std::string& file);

}  // namespace lockstep::referee
