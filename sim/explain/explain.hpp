// Reads what a dead job has left, and names the ranks that the others were waiting for.
#pragma once

#include <string>
#include <vector>

#include "sim/base/progress.hpp"
#include "sim/explain/explanation.hpp"

namespace lockstep::explain {

/// Reads the files on all cores. `world_size` is 0 if the user gave none. Throws an InputError if
/// no file can be read.
Explanation explain_files(const std::vector<std::string>& paths, Count world_size = 0,
                          const Progress& progress = {});

/// The same for files in memory, each a name and its bytes.
Explanation explain_texts(const std::vector<std::pair<std::string, std::string>>& files,
                          Count world_size = 0);

}  // namespace lockstep::explain
