#include "reports/figures/script_figure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/html/lanes.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/text.hpp"
#include "sim/referee/script_settings.hpp"

namespace lockstep::reports {
namespace {

constexpr Count kMostRankLanes = 64;
constexpr std::size_t kMostPasses = 200;

/// Where a rank stands in the finding that ended the job, if one did.
const Site* last_site(const referee::ScriptResult& result, Count rank) {
  constexpr FindingIds kEndings{FindingId::rank_error, FindingId::collective_timeout,
                                FindingId::collective_mismatch};
  for (const Finding& finding : result.judgement.findings) {
    if (!kEndings.contains(finding.id) || finding.has(Fact::restart) || !finding.injected.empty())
      continue;
    for (const Site& site : finding.sites) {
      if (site.ranks.contains(rank)) return &site;
    }
  }
  return nullptr;
}

/// Adds a lane for each rare event that struck this rank and showed a fault.
void add_events(LaneChart& chart, const referee::ScriptResult& result, Count rank) {
  for (const Finding& finding : result.judgement.findings) {
    if (finding.injected.empty() || finding.has(Fact::restart)) continue;
    const referee::Injection event = referee::injection_of(finding.injected);
    if (event.rank != rank) continue;
    const std::string note =
        fmt::format("{} struck at batch {}", name_of(event.event), event.batch);
    chart.add_lane(fmt::format("rank {}, struck", rank),
                   {{event.batch - 1, event.batch, Ink::fault, note}}, note);
  }
}

}  // namespace

Markup script_figure(const referee::ScriptResult& result) {
  const auto passes = std::span(result.passes).last(std::min(kMostPasses, result.passes.size()));
  Count batches = 0;
  for (const referee::PassResult& pass : passes) batches += std::ranges::max(pass.steps);
  const Count stop_width = batches / 12 + 1;
  LaneChart chart(0, batches + stop_width);
  for (Count rank = 0; rank < std::min(result.world_size, kMostRankLanes); ++rank) {
    std::vector<LaneChart::Mark> marks;
    Count from = 0;
    for (const referee::PassResult& pass : passes) {
      const std::string name =
          pass.mode == Mode::train ? fmt::format("epoch {}", pass.epoch) : "evaluation";
      const Count used = rank < std::ssize(pass.steps) ? pass.steps[rank] : 0;
      if (used > 0) {
        marks.push_back({from, from + used, pass.mode == Mode::train ? Ink::solid : Ink::dotted,
                         fmt::format("{}: {}", name, counted(used, "batch")), name});
      }
      from += std::ranges::max(pass.steps);
    }
    std::string note;
    if (const Site* site = last_site(result, rank)) {
      note = printable(site->line > 0
                           ? fmt::format("{} at {}:{}", site->operation, site->file, site->line)
                           : site->operation);
      const Count end = marks.empty() ? 0 : marks.back().to;
      if (site->line > 0) marks.push_back({end, end + stop_width, Ink::fault, note});
    }
    chart.add_lane(fmt::format("rank {}", rank), marks, note);
    add_events(chart, result, rank);
  }
  chart.explain(Ink::solid, "training");
  chart.explain(Ink::dotted, "evaluation");
  chart.explain(Ink::fault, "where the rank stops, or a rare event struck");
  chart.add_number_axis("batches");
  return chart.html("The batches that each rank used, and where the ranks part");
}

}  // namespace lockstep::reports
