#include "sim/model/loops/loop.hpp"

namespace lockstep::inline model::wrappers {
namespace {

Calls calls(const Loop& loop, WrapperState /*state*/, bool /*syncs*/) {
  return loop.trains ? Calls{Activity::gradients} : Calls{};
}

}  // namespace

const Wrapper kHorovod{.library = "not recorded", .calls = calls};

}  // namespace lockstep::inline model::wrappers
