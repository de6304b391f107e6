// Which ranks belong to each process group. Dumps list them, and logs show only those that speak.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/explain/evidence.hpp"

namespace lockstep::explain {

struct Members {
  std::vector<Count> ranks;  ///< Ascending.
  bool are_all = false;
};

/// It leaves out a group whose name stands for different groups on different ranks.
std::map<std::string, Members, std::less<>> members_of_groups(const Evidence& evidence,
                                                              Count world_size);

}  // namespace lockstep::explain
