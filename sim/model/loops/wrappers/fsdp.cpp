#include "sim/model/loops/loop.hpp"

namespace lockstep::inline model::wrappers {
namespace {

Calls calls(const Loop& loop, WrapperState state, bool syncs) {
  Calls calls;
  // SHARD_GRAD_OP keeps the gathered parameters until gradients are next synced.
  if (loop.reshards || state.follows_sync) calls.insert(Activity::parameters);
  if (syncs) calls.insert(Activity::reduce_scatter);
  return calls;
}

}  // namespace

const Wrapper kFsdp{
    .library = "PyTorch 2.13.0", .keys = {Key::reshard_after_forward}, .calls = calls};

}  // namespace lockstep::inline model::wrappers
