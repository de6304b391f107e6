#pragma once

#include "sim/model/findings/judgement.hpp"

namespace lockstep::explore {

struct Method {
  Runner by = Runner::check;

  /// A point that breaks a promise of its strategy is unsafe too.
  bool promises = false;
  Policy policy;
};

}  // namespace lockstep::explore
