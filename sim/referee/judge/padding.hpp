// Whether a validation counts the rows with which its sampler pads it.
#pragma once

#include "sim/referee/record/script_pass.hpp"

namespace lockstep::referee {

enum class PaddingFate {
  counted,
  cut,           ///< A result that held it was seen to be cut or masked, by just so many rows.
  leaves_torch,  ///< The gathered rows became lists or arrays, which the probe cannot follow.
};

/// The pass must have its rows, of which `padding` are repeats.
PaddingFate fate_of_padding(const ScriptPass& pass, Count padding);

}  // namespace lockstep::referee
