// These messages describe the shard orders that were tried for shuffle_shards.
#pragma once

#include "sim/model/findings/orders.hpp"

namespace lockstep::reports {

std::string orders_text(const Orders& orders);

/// The command repeats the order that fails.
std::string replay_command(const Orders& orders);

}  // namespace lockstep::reports
