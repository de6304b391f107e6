#pragma once

#include "sim/verdict/judgement.hpp"

namespace lockstep {

struct Method {
  Runner by = Runner::check;

  /// A point that breaks a promise of its strategy is unsafe too.
  bool promises = false;
  Policy policy;
};

}  // namespace lockstep
