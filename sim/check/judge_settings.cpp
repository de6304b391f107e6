#include <iterator>

#include "sim/check/judge.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::check {
namespace {

/// Reports the rows that the checkpoint has not consumed, but that the resumed loader skips.
void skipped_by_checkpoint(const Job& job, const LoadedCheckpoint& checkpoint,
                           Judgement& judgement) {
  std::vector<Band> consumed;
  std::vector<Band> left;
  const auto band = [&](const Interval& rows) { return Band{run_of(rows, job.starts())}; };
  std::ranges::transform(checkpoint.consumed, std::back_inserter(consumed), band);
  std::ranges::transform(checkpoint.remainder.intervals(), std::back_inserter(left), band);

  Finding skipped(FindingId::resume_skips_rows, Severity::error);
  Budget budget;
  overlay(std::array<std::span<const Band>, 2>{consumed, left}, job.total_rows(), budget,
          [&](const Band& cell, const Depths& depths) {
            if (depths[0] > 0 || depths[1] > 0) return;
            skipped.with(Fact::rows, skipped[Fact::rows] + cell.count);
            append_source_rows(skipped.intervals, cell, job.starts());
          });
  if (skipped.has(Fact::rows)) judgement.findings.push_back(std::move(skipped));
}

}  // namespace

void judge_settings(const Job& job, Judgement& judgement) {
  for (const Key key : job.ignored_keys()) {
    judgement.add(FindingId::ignored_setting, Severity::warning).detail = info(key).name;
  }
  if (const LoadedCheckpoint* checkpoint = job.checkpoint()) {
    if (!checkpoint->unmatched.empty()) {
      Finding& finding =
          judgement.add(FindingId::ignored_setting, Severity::warning, Cause::unmatched_key);
      finding.with(Fact::elements, std::ssize(checkpoint->unmatched)).detail =
          checkpoint->unmatched.front();
    }
    // A ledger's count of skipped rows already covers these.
    if (job.checkpoint_rule() != CheckpointRule::consumed &&
        judgement.find(FindingId::resume_skips_rows) == nullptr)
      skipped_by_checkpoint(job, *checkpoint, judgement);
  }
  if (const auto& twice = job.scenario().data_notes.listed_twice; !twice.empty())
    judgement.add(FindingId::duplicate_file, Severity::warning)
        .with(Fact::elements, std::ssize(twice))
        .detail = twice.front();
  if (job.has_other_orders()) judgement.unknown_reasons.insert(UnknownReason::shuffled_shards);
}

}  // namespace lockstep::check
