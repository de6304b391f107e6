#include "sim/model/loops/loop.hpp"

namespace lockstep::inline model::wrappers {
namespace {

Calls calls(const Loop& loop, WrapperState state, bool syncs) {
  Calls calls;
  // DDP reorders its buckets once, in the first forward pass after its first synced backward.
  if (state.has_synced && !state.has_run_since_sync && !loop.finds_unused)
    calls.insert(Activity::rebuild);
  if (loop.syncs_buffers && state.follows_sync) calls.insert(Activity::buffers);
  if (syncs) calls.insert(Activity::gradients);
  return calls;
}

}  // namespace

const Wrapper kDdp{.library = "PyTorch 2.13.0",
                   .keys = {Key::join, Key::find_unused_parameters, Key::broadcast_buffers},
                   .calls = calls};

}  // namespace lockstep::inline model::wrappers
