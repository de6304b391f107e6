#pragma once

#include "reports/report.hpp"
#include "sim/ring/ring.hpp"

namespace lockstep::reports {

Report ring_report(const ring::Ring& ring, const ring::RingResult& result);

std::string ring_text(const ring::Ring& ring, const ring::RingResult& result);
std::string ring_html(const ring::Ring& ring, const ring::RingResult& result);

}  // namespace lockstep::reports
