#pragma once

#include "reports/report.hpp"
#include "sim/ring/ring.hpp"

namespace lockstep {

Report ring_report(const Ring& ring, const RingResult& result);

std::string ring_text(const Ring& ring, const RingResult& result);
std::string ring_html(const Ring& ring, const RingResult& result);

}  // namespace lockstep
