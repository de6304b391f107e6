#pragma once

#include "reports/report.hpp"
#include "sim/explore/advise/hints.hpp"
#include "sim/ring/ring.hpp"

namespace lockstep::reports {

Report ring_report(const ring::Ring& ring, const ring::RingResult& result,
                   const explore::LazyHints& hints);

std::string ring_text(const ring::Ring& ring, const ring::RingResult& result,
                      const explore::LazyHints& hints);
std::string ring_html(const ring::Ring& ring, const ring::RingResult& result,
                      const explore::LazyHints& hints);

}  // namespace lockstep::reports
