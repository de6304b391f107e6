#include "sim/explore/scripts/script_points.hpp"

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/explore/sweep/sweep_blocks.hpp"
#include "sim/referee/rehearsal.hpp"

namespace lockstep::explore {
namespace {

/// The counts are those of the first training pass.
Point point_of(Count index, const referee::ScriptResult& result) {
  const Judgement& judgement = result.judgement;
  Point point{
      .errors = judgement.errors(),
      .unknown_reasons = judgement.unknown_reasons,
      .index = index,
      .warnings = std::ranges::count(judgement.findings, Severity::warning, &Finding::severity),
      .step_rows = result.world_size,
      .verdict = static_cast<PointVerdict>(judgement.verdict())};
  for (const Finding& finding : judgement.findings) {
    if (finding.allowed) point.allowed.insert(finding.id);
  }
  const auto pass = std::ranges::find(result.passes, Mode::train, &referee::PassResult::mode);
  if (pass == result.passes.end()) return point;
  point.counted = true;
  point.sampled = !pass->unread || !pass->repeated;
  point.unread = pass->unread.value_or(0);
  point.repeated = pass->repeated.value_or(0);
  point.fewest_batches = std::ranges::min(pass->steps);
  point.most_batches = std::ranges::max(pass->steps);
  return point;
}

}  // namespace

BlockWorker script_worker(const ScriptCommand& script, Count first_point,
                          const std::atomic<bool>* stop) {
  return [&script, first_point, stop,
          rehearser = std::make_shared<referee::Rehearser>()](Count block) -> std::any {
    const Count index = first_point + block;
    const Place place = script.grid().place(index);
    SweepBlockResult result{Tally(script.grid()), {Point{.index = index}}};
    std::optional<referee::ScriptJob> job;
    try {
      job = script.job(place);
    } catch (const InputError& error) {
      result.reasons.emplace_back(error.what());
    }
    if (job) result.points[0] = point_of(index, rehearser->run(*job, {}, stop));
    result.tally.add(result.points[0], place, 0, job ? "" : result.reasons[0]);
    return result;
  };
}

}  // namespace lockstep::explore
