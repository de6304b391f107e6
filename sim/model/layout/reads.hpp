// Arithmetic on counts of rows read. An overflow throws an InputError.
#pragma once

#include "sim/base/arithmetic.hpp"

namespace lockstep::inline model {

[[noreturn]] void too_many_reads();

inline Count add_reads(Count a, Count b) {
  Count sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) too_many_reads();
  return sum;
}

inline Count multiply_reads(Count a, Count b) {
  Count product = 0;
  if (__builtin_mul_overflow(a, b, &product)) too_many_reads();
  return product;
}

}  // namespace lockstep::inline model
