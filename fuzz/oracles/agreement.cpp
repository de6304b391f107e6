#include "fuzz/oracles/agreement.hpp"

#include <fmt/core.h>

#include <iterator>

#include "sim/check/plan.hpp"

namespace lockstep::fuzz {

std::string checker_disagrees(const check::CheckResult& checked, const RowModel& model) {
  std::map<FindingId, Severity> found;
  for (const Finding& finding : checked.judgement.findings) found[finding.id] = finding.severity;
  found.erase(FindingId::ignored_setting);
  found.erase(FindingId::resume_skips_rows);
  // The checker does not track DDP's buffer sync through an empty pass, which is an error anyway.
  const auto unequal = model.findings.find(FindingId::unequal_steps);
  if (unequal != model.findings.end() && found.contains(unequal->first) &&
      checked.judgement.errors().contains(FindingId::empty_pass)) {
    found[unequal->first] = unequal->second;
  }
  if (found != model.findings) return "the findings differ";
  if (checked.counted == model.raises) return "they differ on whether the loader raises";
  if (checked.judgement.verdict() == Verdict::safe && model.outcome != Outcome::completed)
    return "the checker says safe, but the job does not complete";
  if (model.raises) return "";

  const check::RowCounts& rows = checked.pass.rows;
  if (rows.unread != model.unread || rows.repeated != model.repeated ||
      rows.max_reads != model.max_reads)
    return "the unread or repeated rows differ";
  auto rank = model.ranks.begin();
  bool same = true;
  checked.pass.for_each_rank([&](const check::RankGroup& group) {
    BatchSizes sizes;
    for (const auto& batch : rank->batches) append_batches(sizes, std::ssize(batch.rows), 1);
    same &= std::ranges::equal(sizes, checked.pass.batches(group)) &&
            group.declared_steps == rank->declared_steps;
    ++rank;
  });
  return same ? "" : "the batches differ";
}

std::string plan_disagrees(const Job& job, const RowModel& model) {
  const check::PlanResult listing = check::plan(job);
  if (std::ssize(listing.readers) != (model.raises || job.draws_at_random()
                                          ? 0
                                          : job.shape().world_size * job.shape().num_workers))
    return "the number of workers differs";
  for (std::size_t index = 0; index < listing.readers.size(); ++index) {
    std::vector<Count> listed;
    for (const auto& [source, start, end, block, stride] : listing.intervals_of(index)) {
      if (end > job.starts()[source + 1] - job.starts()[source])
        return "an interval passes its source's end";
      for (Count row = start; row < end; ++row) {
        if (stride == 0 || (row - start) % stride < block)
          listed.push_back(job.starts()[source] + row);
      }
    }
    std::vector<Count> read;
    for (const auto& batch : model.ranks[listing.readers[index].rank].batches) {
      if (batch.worker == listing.readers[index].worker)
        read.insert(read.end(), batch.rows.begin(), batch.rows.end());
    }
    if (model.has_lanes) {  // The plan lists interleaved runs one after another, so ignore order.
      std::ranges::sort(listed);
      std::ranges::sort(read);
    }
    if (listed != read) return "a worker's rows differ";
  }
  return "";
}

std::string simulator_disagrees(const Job& job, const simulate::SimulationResult& simulated,
                                const check::CheckResult& checked, const RowModel& model) {
  const Scenario& scenario = job.scenario();
  // Under Join, timing decides whether a hang or a crash comes first, and the model has no clock.
  const bool raced = scenario.joins() &&
                     (checked.judgement.unknown_reasons.contains(UnknownReason::uneven_stop) ||
                      checked.pass.loader.stalled_ranks) &&
                     simulated.outcome != Outcome::completed && model.outcome != Outcome::completed;
  if (simulated.outcome != model.outcome && !raced) {
    return fmt::format("the simulator says {}, and the model {}", name_of(simulated.outcome),
                       name_of(model.outcome));
  }
  if (simulated.outcome != Outcome::completed && simulated.judgement.verdict() != Verdict::unsafe)
    return "the job fails with no error";
  if (checked.judgement.verdict() == Verdict::safe &&
      simulated.judgement.verdict() != Verdict::safe)
    return "only the checker says safe";
  if (scenario.max_steps || scenario.epochs > 1 || model.raises) return "";

  constexpr FindingIds kOfSimulation{FindingId::collective_timeout, FindingId::collective_mismatch,
                                     FindingId::epoch_drift};
  if (simulated.judgement.errors() - kOfSimulation != checked.judgement.errors())
    return "its errors are not the checker's";
  if (simulated.unread != model.unread || simulated.repeated != model.repeated)
    return "the unread or repeated rows differ";
  for (std::size_t rank = 0; rank < model.ranks.size() && simulated.outcome == Outcome::completed;
       ++rank) {
    if (simulated.steps[rank] != std::ssize(model.ranks[rank].batches)) return "the steps differ";
  }
  return "";
}

}  // namespace lockstep::fuzz
