#include "reports/figures/case_figures.hpp"

#include "reports/figures/figures.hpp"

namespace lockstep::reports {
namespace {

Markup figures_for(explore::CheckedJob job) { return pass_figures(job.subject, job.result); }
Markup figures_for(explore::SimulatedJob job) { return timeline_figure(job.subject, job.result); }
Markup figures_for(explore::CheckedRing ring) {
  return chunks_figure(ring.subject, ring.result) + rounds_figure(ring.subject, ring.result);
}

}  // namespace

Markup case_figures(const explore::Replay& replay) {
  Markup figures;
  replay([&](auto any) { figures = std::visit([](auto one) { return figures_for(one); }, any); });
  return figures;
}

}  // namespace lockstep::reports
