#include "sim/explain/prediction.hpp"

#include <algorithm>

namespace lockstep::explain {
namespace {

std::vector<bool> flags_of(const RankSet& ranks, Count world_size) {
  std::vector<bool> flags(world_size);
  for (const auto& [first, count] : ranks.ranges()) {
    for (Count rank = first; rank < std::min(first + count, world_size); ++rank) flags[rank] = true;
  }
  return flags;
}

}  // namespace

Prediction compare(const ExplainedAttempt& attempt, const Judgement& checked) {
  constexpr FindingIds kEndings{FindingId::loader_error, FindingId::collective_timeout,
                                FindingId::collective_mismatch, FindingId::unequal_steps,
                                FindingId::small_batch};
  const auto ending = std::ranges::find_if(checked.findings, [&](const Finding& finding) {
    return finding.severity == Severity::error && kEndings.contains(finding.id);
  });
  if (ending == checked.findings.end())
    return {checked.unknown_reasons.empty() ? Agreement::no_hang : Agreement::undecided};

  const bool has_suspects = !attempt.suspects.empty();
  const std::vector<bool> predicted = flags_of(ending->ranks, attempt.world_size);
  std::vector<bool> seen = flags_of(attempt.ranks(), attempt.world_size);
  // A rank that runs out of batches does not crash, so a crash on it has another cause.
  const bool predicts_crash =
      ending->id == FindingId::loader_error || ending->id == FindingId::small_batch;
  const bool may_be_same = predicts_crash || attempt.pattern != Pattern::rank_failed;
  bool are_same = predicted == seen;
  // If most ranks run out, it is the few that go on which stand out.
  seen.flip();
  are_same |=
      has_suspects && attempt.finding == FindingId::collective_mismatch && predicted == seen;
  const bool has_ranks = has_suspects || attempt.pattern == Pattern::several_absent;
  return {are_same && may_be_same && has_ranks ? Agreement::same_ranks
          : has_suspects                       ? Agreement::other_ranks
                                               : Agreement::no_ranks,
          &*ending};
}

}  // namespace lockstep::explain
