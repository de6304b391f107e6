#pragma once

#include "sim/verdict/judgement.hpp"

namespace lockstep {

/// The verb that judges each point of a sweep.
enum class JudgedBy { check, simulate, ring };
template <>
inline constexpr auto kNames<JudgedBy> = names("check", "simulate", "ring");

struct Method {
  JudgedBy by = JudgedBy::check;

  /// A point that breaks a promise of its strategy is unsafe too.
  bool promises = false;
  Policy policy;
};

}  // namespace lockstep
