#include "sim/explain/judge/members.hpp"

#include <algorithm>
#include <numeric>

namespace lockstep::explain {
namespace {

/// What the ranks' own calls say about a group.
struct Sightings {
  std::map<Count, std::optional<Count>> group_ranks;  ///< By global rank.
  Count size = 0;
};

Members whole_job(Count world_size) {
  Members all{std::vector<Count>(world_size), true};
  std::iota(all.ranks.begin(), all.ranks.end(), 0);
  return all;
}

/// A group numbers its members in their global order. So if its ranks 2 and 4 are the global ranks
/// 10 and 12, then 11 is a member too.
std::optional<Members> infer_members(std::string_view name, const Sightings& seen,
                                     Count world_size) {
  Members members;
  std::pair<Count, Count> before{-1, -1};
  bool numbers_as_job = true;
  for (const auto& [rank, group_rank] : seen.group_ranks) {
    numbers_as_job &= group_rank == rank;
    if (group_rank && *group_rank <= before.second) return std::nullopt;
    if (group_rank && rank - before.first == *group_rank - before.second) {
      while (++before.first < rank) members.ranks.push_back(before.first);
    }
    members.ranks.push_back(rank);
    if (group_rank) before = {rank, *group_rank};
  }
  // A name such as "PG 5" is each rank's own, and the groups beside this one have it too.
  if (is_local_group_name(name) && !numbers_as_job) return std::nullopt;
  std::ranges::sort(members.ranks);
  members.ranks.erase(std::unique(members.ranks.begin(), members.ranks.end()), members.ranks.end());
  // Groups divide a job into equal parts, so one that holds more than half of it holds it all.
  const Count size = std::max(seen.size, std::ssize(members.ranks));
  if (numbers_as_job && (seen.size > 0 ? size == world_size : 2 * size > world_size))
    return whole_job(world_size);
  members.are_all = seen.size == std::ssize(members.ranks) || size == world_size;
  return members;
}

}  // namespace

std::map<std::string, Members, std::less<>> members_of_groups(const Evidence& evidence,
                                                              Count world_size) {
  std::map<std::string, Members, std::less<>> groups;
  groups.emplace(kDefaultGroup, whole_job(world_size));
  for (const auto& [name, group] : evidence.groups) {
    if (group.members.empty()) continue;
    std::ranges::sort(groups.try_emplace(name, Members{group.members, true}).first->second.ranks);
  }
  std::map<std::string, Sightings> unlisted;
  for (const auto& [rank, own] : evidence.ranks) {
    for (const auto& [name, progress] : own.progress) {
      if (!groups.contains(name)) unlisted[name].group_ranks.try_emplace(rank);
    }
    for (const Call& call : own.open) {
      if (call.group.empty() || groups.contains(call.group)) continue;
      Sightings& seen = unlisted[call.group];
      seen.group_ranks[rank] = call.group_rank;
      seen.size = std::max(seen.size, call.group_size);
    }
  }
  for (const auto& [name, seen] : unlisted) {
    if (auto members = infer_members(name, seen, world_size)) groups[name] = std::move(*members);
  }
  return groups;
}

}  // namespace lockstep::explain
