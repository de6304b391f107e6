#include "sim/model/loops/loop.hpp"

namespace lockstep::inline model::wrappers {
namespace {

Calls calls(const Loop& loop, WrapperState state, bool syncs) {
  Calls calls;
  // Every backward pass frees the gathered parameters, even one that syncs nothing.
  if (loop.reshards || loop.trains || state.follows_sync) calls.insert(Activity::parameters);
  if (syncs) calls.insert(Activity::reduce_scatter);
  return calls;
}

}  // namespace

const Wrapper kFsdp2{
    .library = "PyTorch 2.13.0", .keys = {Key::reshard_after_forward}, .calls = calls};

}  // namespace lockstep::inline model::wrappers
