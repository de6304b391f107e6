// One rank's collectives in run-length form, so that a million optimizer steps cost as little as
// ten.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/base/arithmetic.hpp"
#include "sim/model/loops/activity.hpp"

namespace lockstep::inline model {

/// Counts calls. A job of 2^31 epochs can have more than 2^63.
using TracePosition = __int128_t;

/// A call, and where in its rank's loop it is made.
struct Call {
  Activity what = Activity::exit;
  Count rows = 0;   ///< The batch's size, if every rank must bring the same.
  Count epoch = 1;  ///< From 1.
  Count batch = 0;  ///< The rank's latest batch of that epoch, from 1.

  bool pairs_with(const Call& other) const { return what == other.what && rows == other.rows; }
};

/// A tree in preorder, whose root is `nodes[0]`. A leaf is one call. Any other node is a phase,
/// which repeats its children.
struct Trace {
  struct Node {
    Call call;            ///< Of a leaf, as it is first made.
    std::size_t end = 0;  ///< The index that follows the node's last descendant.
    Count times = 1;

    // These are for one repeat.
    TracePosition length = 1;
    Count epochs = 0;
    Count batches = 0;

    TracePosition total() const { return length * times; }
  };

  std::vector<Node> nodes;

  bool is_leaf(std::size_t node) const { return nodes[node].end == node + 1; }
};

}  // namespace lockstep::inline model
