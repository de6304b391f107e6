// The words of `lockstep run`: its own flags, those of torchrun, and then the user's command.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace lockstep::cli {

/// Removes the command from `words`, and returns it. The flags that are left are lockstep's own, of
/// which `takes_value` knows. They may have been spelled with underscores, as torchrun's may.
std::vector<std::string> take_script(std::vector<std::string>& words,
                                     const std::function<bool(const std::string&)>& takes_value);

}  // namespace lockstep::cli
