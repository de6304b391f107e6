// Makes all the runs that the verdict on one launch needs.
#pragma once

#include "sim/referee/script_result.hpp"
#include "sim/referee/stage.hpp"

namespace lockstep::referee {

/// Fills in a result that has its `job`. Returns whether the command goes on to another launch.
/// Throws StartOver.
bool rehearse_launch(Stage& stage, ScriptResult& result);

}  // namespace lockstep::referee
