// A wrapper says which collectives the forward and backward passes of one batch issue.
#pragma once

#include "sim/model/loops/activity.hpp"
#include "sim/model/scenario/scenario.hpp"

namespace lockstep::inline model {

struct Loop;

/// What a wrapper remembers of a rank's earlier batches.
struct WrapperState {
  bool follows_sync = true;  ///< The last batch synced its gradients, or there was none.
  bool has_synced = false;
  bool has_run_since_sync = false;  ///< A forward pass has followed the first sync.

  void advance(bool syncs) { *this = {syncs, has_synced || syncs, has_synced}; }

  friend bool operator==(WrapperState, WrapperState) = default;
};

struct Wrapper {
  std::string_view library;  ///< With the version that was recorded.
  KeySet keys;               ///< The wrapper settings that it honours.

  /// `syncs` is false under no_sync, and outside training.
  Calls (*calls)(const Loop&, WrapperState, bool syncs);
};

const Wrapper& wrapper_of(WrapperId id);

namespace wrappers {
#define WRAPPER(id, name, definition) extern const Wrapper definition;
#include "sim/model/scenario/wrappers.def"
#undef WRAPPER
}  // namespace wrappers

}  // namespace lockstep::inline model
