#include "sim/referee/judge/resumed_rows.hpp"

#include <algorithm>

#include "sim/referee/judge/sites.hpp"

namespace lockstep::referee {
namespace {

using Parts = std::span<const EpochPart>;

/// If rows are known `by_content`, a resumed epoch must have the very same.
bool every_epoch_is_whole(Parts expected, Parts found, std::optional<Count> total,
                          bool by_content) {
  Parts rest = found;
  for (const EpochPart& epoch : expected) {
    // With more ranks, a step limit is reached in more epochs, and with fewer ranks in fewer.
    if (rest.empty())
      return !found.empty() && !expected.back().is_over &&
             found.back().global_batch < epoch.global_batch;
    std::size_t parts = 1;
    std::size_t rows = rest[0].rows.size();
    for (; parts < rest.size() && rest[parts].is_resumed && rows < epoch.rows.size(); ++parts)
      rows += rest[parts].rows.size();
    if (compare_epoch(epoch, rest.first(parts), total).any()) return false;
    if (by_content && parts > 1 &&
        !difference_of(epoch.rows, rows_of(rest.first(parts))).skipped.empty())
      return false;
    rest = rest.subspan(parts);
  }
  return rest.empty() || (!expected.empty() && !expected.back().is_over &&
                          rest[0].global_batch > expected.back().global_batch);
}

/// Whether a restart went on with the draws of another step than its own.
bool resumes_elsewhere(const History& expected, const History& found) {
  for (const TrainedPass& piece : found.passes) {
    if (!piece.shape.is_resumed) continue;
    const auto& [step, ids] = *piece.by_step.begin();
    bool is_elsewhere = false;
    bool is_in_place = false;
    for (const TrainedPass& pass : expected.passes) {
      for (const auto& [other_step, other_ids] : pass.by_step)
        (other_step == step ? is_in_place : is_elsewhere) |= other_ids == ids;
    }
    // So few rows may come again by chance.
    if (is_elsewhere && !is_in_place && (found.counts_batches || bag_of(ids).size() > 2))
      return true;
  }
  return false;
}

}  // namespace

ResumeResult judge_resumed_rows(const History& uninterrupted, const History& restarted,
                                const Expectation& expected, bool fresh_runs_agree,
                                Conclusions& conclusions) {
  const std::vector<EpochPart> wanted = uninterrupted.parts();
  const std::vector<EpochPart> found = restarted.parts();
  const RowDifference difference = difference_of(rows_of(wanted), rows_of(found));
  ResumeResult counts{std::ssize(difference.skipped), std::ssize(difference.reread)};
  if (counts.skipped + counts.reread == 0 || wanted.empty()) return counts;

  const bool has_same_shape = std::ranges::all_of(
      found, [&](const EpochPart& part) { return part.ranks == wanted[0].ranks; });
  const bool has_identity = expected.names.by != RowNames::By::whole_row;
  const bool by_content = !has_identity && fresh_runs_agree && has_same_shape &&
                          !uninterrupted.counts_batches &&
                          std::ranges::none_of(uninterrupted.passes, &TrainedPass::draws);
  bool is_right = false;
  if (!expected.is_sample && (has_identity || by_content)) {
    is_right = every_epoch_is_whole(wanted, found, expected.total, by_content);
  } else if (!resumes_elsewhere(uninterrupted, restarted)) {
    conclusions.fall_short(Gap::resume_by_counts);
    const Count surplus = counts.reread - counts.skipped;
    counts = {std::max<Count>(-surplus, 0), std::max<Count>(surplus, 0)};
    // Another shape leaves another tail in each epoch, and gets further or less far by a step
    // limit.
    is_right =
        surplus == 0 ||
        (!has_same_shape && (!wanted.back().is_over ||
                             std::abs(surplus) <= found.back().global_batch * std::ssize(wanted)));
  }
  if (is_right) return counts;

  const auto resumed =
      std::ranges::find_if(restarted.passes, [](auto& pass) { return pass.shape.is_resumed; });
  const TrainedPass& pass = resumed == restarted.passes.end() ? uninterrupted.passes[0] : *resumed;
  for (const auto& [id, rows] : {std::pair(FindingId::resume_skips_rows, counts.skipped),
                                 std::pair(FindingId::resume_repeats_rows, counts.reread)}) {
    if (rows == 0) continue;
    Finding finding(id, Severity::error, Cause::observed);
    finding.with(uninterrupted.counts_batches ? Fact::batches : Fact::rows, rows);
    for (Count rank = 0; rank < pass.shape.ranks; ++rank)
      add_site(finding.sites, rank, pass.place,
               uninterrupted.counts_batches ? "optimizer step" : "a pass over the loader");
    conclusions.add(std::move(finding));
  }
  return counts;
}

}  // namespace lockstep::referee
