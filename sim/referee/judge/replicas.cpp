#include "sim/referee/judge/replicas.hpp"

#include <algorithm>

#include "sim/referee/judge/sites.hpp"

namespace lockstep::referee {
namespace {

/// A rank that is further behind than this is not compared, so that memory stays bounded.
constexpr std::size_t kStepsKept = 1024;

}  // namespace

void Agreement::see(Count rank, const std::vector<Count>& hashes, const Place& place) {
  Seen& mine = latest_[rank];
  mine = {rank, mine.step + 1, hashes, place};
  const Seen& first = recent_.try_emplace(mine.step, mine).first->second;
  if (!first_difference_ && std::ranges::equal(first.hashes, hashes, std::not_equal_to()))
    first_difference_ = {first, mine};
  if (recent_.size() > kStepsKept) recent_.erase(recent_.begin());
}

std::optional<Finding> Agreement::finding(FindingId id, Cause cause, bool at_end) const {
  auto pair = first_difference_;
  for (const auto& [rank, seen] : latest_) {
    const Seen& first = latest_.begin()->second;
    if (!pair && at_end && seen.hashes != first.hashes) pair = {first, seen};
  }
  if (!pair) return std::nullopt;
  if (pair->first.rank > pair->second.rank) std::swap(pair->first, pair->second);
  Finding finding(id, Severity::error, cause);
  finding.with(Fact::optimizer_step, std::max(pair->first.step, pair->second.step));
  for (const Seen& seen : {pair->first, pair->second}) {
    finding.ranks.add(seen.rank);
    add_site(finding.sites, seen.rank, seen.place, "optimizer step");
  }
  return finding;
}

std::optional<Finding> Replicas::first_among(bool synced, bool at_end) const {
  for (const auto& [key, agreement] : weights_) {
    if (key.second.has_value() != synced || excused_.contains(key.first)) continue;
    const Cause cause = synced ? Cause::observed : Cause::never_synced;
    if (auto finding = agreement.finding(FindingId::replicas_diverge, cause, at_end))
      return finding;
  }
  return std::nullopt;
}

std::optional<Finding> Replicas::partners_differ() const {
  for (const auto& [group, agreement] : inputs_) {
    if (auto finding = agreement.finding(FindingId::partners_differ, Cause::observed, false))
      return finding;
  }
  return std::nullopt;
}

bool Replicas::are_copies() const {
  return !never_synced() && std::ranges::any_of(weights_, [](const auto& entry) {
    return !entry.first.second && entry.second.ranks() > 1;
  });
}

}  // namespace lockstep::referee
