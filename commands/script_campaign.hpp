// `sweep --run` and `fuzz --run`.
#pragma once

#include "commands/command.hpp"
#include "fuzz/campaign.hpp"
#include "sim/explore/scripts/script_command.hpp"

namespace lockstep::commands {

Option run_option();

/// The request must have the option `run`.
explore::ScriptCommand script_command_of(const Request& request);

Answer fuzz_script(const Request& request, fuzz::CampaignOptions options);

}  // namespace lockstep::commands
