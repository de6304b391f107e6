#include "fuzz/oracles/agreement.hpp"

#include <fmt/core.h>

#include <iterator>

#include "sim/check/plan.hpp"

namespace lockstep::fuzz {

bool gets_to_end(Outcome outcome) {
  return outcome == Outcome::completed || outcome == Outcome::drifted;
}

std::string checker_disagrees(const check::CheckResult& checked, const RowModel& model) {
  std::map<FindingId, Severity> found;
  for (const Finding& finding : checked.judgement.findings) found[finding.id] = finding.severity;
  found.erase(FindingId::ignored_setting);
  found.erase(FindingId::resume_skips_rows);
  if (found != model.findings) return "the findings differ";
  if (checked.counted == model.raises) return "they differ on whether the loader raises";
  if (checked.judgement.verdict() == Verdict::safe && !gets_to_end(model.outcome))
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

std::string restarts_disagree(const Job& job, const Judgement& checked,
                              const simulate::SimulationResult& simulated) {
  if (job.scenario().restarts.empty() || job.shuffles() || !checked.unknown_reasons.empty())
    return "";
  if (checked.verdict() != simulated.judgement.verdict())
    return "the verdicts on the restarted job differ";
  if (simulated.outcome != Outcome::completed) return "";
  if (checked.errors() != simulated.judgement.errors())
    return "the errors of the restarted job differ";
  for (const FindingId id : {FindingId::resume_skips_rows, FindingId::resume_repeats_rows,
                             FindingId::unread_rows, FindingId::repeated_rows}) {
    const auto rows = [id](const Judgement& judgement) {
      return judgement.find(id) != nullptr ? (*judgement.find(id))[Fact::rows] : 0;
    };
    if (rows(checked) != rows(simulated.judgement))
      return fmt::format("the rows of {} differ", name_of(id));
  }
  return "";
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
  if (simulated.outcome != model.outcome) {
    return fmt::format("the simulator says {}, and the model {}", name_of(simulated.outcome),
                       name_of(model.outcome));
  }
  const bool ends = gets_to_end(simulated.outcome);
  if (!ends && simulated.judgement.verdict() != Verdict::unsafe)
    return "the job fails with no error";
  if (checked.judgement.verdict() == Verdict::safe &&
      simulated.judgement.verdict() != Verdict::safe)
    return "only the checker says safe";
  constexpr FindingIds kSymptoms{FindingId::collective_timeout, FindingId::collective_mismatch,
                                 FindingId::epoch_drift};
  const FindingIds errors = simulated.judgement.errors() - kSymptoms;
  const FindingIds expected = checked.judgement.errors() - kSymptoms;
  if (!(errors - expected).empty()) return "it has an error that the checker has not";
  if (ends && simulated.steps != model.batches_taken) return "the steps differ";
  // A run that fails never sees the later epochs, or the end of its data.
  if (model.raises || (!ends && (job.loop().epochs > 1 || !job.when_data_ends().empty())))
    return "";
  if (errors != expected) return "it lacks an error of the checker's";
  return simulated.unread == model.total_unread && simulated.repeated == model.total_repeated
             ? ""
             : "the unread or repeated rows differ";
}

std::string ledger_disagrees(const simulate::SimulationResult& simulated,
                             const RestartModel& model) {
  if (!std::ranges::equal(simulated.restarts, model.resumed_from, {},
                          &check::RestartRecord::resumed_from))
    return "the checkpoints differ";
  if (simulated.steps != model.batches_taken) return "the steps differ after a restart";
  if (simulated.unread == model.unread && simulated.repeated == model.repeated) return "";
  return fmt::format("after a restart {} rows are unread and {} repeated, not {} and {}",
                     model.unread, model.repeated, simulated.unread, simulated.repeated);
}

}  // namespace lockstep::fuzz
