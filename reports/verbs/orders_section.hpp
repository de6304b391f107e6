// What a report says of shuffle_shards.
#pragma once

#include "reports/report.hpp"
#include "sim/verdict/orders.hpp"

namespace lockstep {

std::string orders_text(const Orders& orders);

/// The field `shuffle`.
void write_orders(JsonWriter& json, const Orders& orders);

}  // namespace lockstep
