#include "sim/layout/reads.hpp"

#include "sim/support/error.hpp"

namespace lockstep {

void too_many_reads() { bad_input("the rows read in all are over the limit of 2^63 - 1"); }

}  // namespace lockstep
