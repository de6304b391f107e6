#include "sim/model/layout/reads.hpp"

#include "sim/base/error.hpp"

namespace lockstep::inline model {

void too_many_reads() { bad_input("the rows read in all are over the limit of 2^63 - 1"); }

}  // namespace lockstep::inline model
