#include "sim/model/loops/loop.hpp"

namespace lockstep::inline model::wrappers {
namespace {

/// ZeRO-3 gathers parameters in every forward pass, and from ZeRO-2 on every backward pass reduces.
Calls calls(const Loop& loop, WrapperState /*state*/, bool /*syncs*/) {
  Calls calls;
  if (loop.reshards) calls.insert(Activity::parameters);
  if (loop.trains) calls.insert(Activity::reduce_scatter);
  return calls;
}

}  // namespace

const Wrapper kDeepSpeed{
    .library = "not recorded", .keys = {Key::reshard_after_forward}, .calls = calls};

}  // namespace lockstep::inline model::wrappers
