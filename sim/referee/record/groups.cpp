#include "sim/referee/record/groups.hpp"

#include <algorithm>
#include <set>

#include "sim/base/error.hpp"

namespace lockstep::referee {

void Groups::declare(Count rank, const GroupMade& made) {
  const std::vector<Count>& members = made.members;
  const std::set<Count> distinct(members.begin(), members.end());
  if (!distinct.contains(rank) || distinct.size() != members.size() || *distinct.begin() < 0 ||
      *distinct.rbegin() >= std::ssize(ranks_))
    bad_input("rank {} reports a group of ranks that the job does not have", rank);
  const auto [entry, is_new] = named_.try_emplace({made.name, members}, groups_.size());
  if (is_new)
    groups_.push_back({members, std::vector<std::deque<Count>>(members.size()), {}, made.is_nccl});
  ranks_[rank].groups[made.number] = entry->second;
}

std::size_t Groups::index_of(Count rank, Count number) const {
  const auto found = ranks_[rank].groups.find(number);
  if (found == ranks_[rank].groups.end()) bad_input("rank {} reports an unknown group", rank);
  return found->second;
}

void Groups::issue(Count rank, Operation operation) {
  const std::size_t group = index_of(rank, operation.group);
  const Count number = operation.number;
  const auto [entry, is_new] = ranks_[rank].open.emplace(number, Open{group, std::move(operation)});
  if (!is_new) bad_input("rank {} reports one operation twice", rank);
  const Operation& issued = entry->second.operation;
  if (issued.peer) return pair_transfer(rank, group, issued);
  if (groups_[group].is_nccl && issued.kind != "create") {
    if (ranks_[rank].groups.size() > 1) entry->second.issued_before = ranks_[rank].issued;
    ++ranks_[rank].issued[group];
  }
  pair_collective(rank, groups_[group], issued);
}

void Groups::pair_collective(Count rank, Group& group, const Operation& operation) {
  const std::vector<Count>& members = group.members;
  std::deque<Count>& own = group.unpaired[std::ranges::find(members, rank) - members.begin()];
  const std::size_t position = own.size();
  own.push_back(operation.number);

  std::size_t met = 0;
  for (std::size_t member = 0; member < members.size(); ++member) {
    if (group.unpaired[member].size() <= position) continue;
    ++met;
    if (mismatch_.empty() &&
        !operation_of(members[member], group.unpaired[member][position]).fits(operation))
      group.parts_at = position;
  }
  if (group.parts_at == position) {
    for (std::size_t member = 0; member < members.size(); ++member) {
      if (group.unpaired[member].size() > position)
        mismatch_.emplace(members[member],
                          operation_of(members[member], group.unpaired[member][position]));
    }
  }
  if (met < members.size() || position > 0 || group.parts_at == position) return;

  see_meeting(group);
  if (operation.kind != "create") ++completed_;
  if (group.parts_at) --*group.parts_at;
  for (std::size_t member = 0; member < members.size(); ++member) {
    ranks_[members[member]].open.erase(group.unpaired[member].front());
    group.unpaired[member].pop_front();
  }
}

void Groups::see_meeting(Group& group) {
  constexpr std::size_t kMostUnlike = 1024;
  const auto open_of = [&](std::size_t member) -> const Open& {
    return ranks_[group.members[member]].open.at(group.unpaired[member].front());
  };
  const Open& first = open_of(0);
  bool are_unlike = false;
  bool have_other_lines = false;
  for (std::size_t member = 1; member < group.members.size(); ++member) {
    const Open& own = open_of(member);
    have_other_lines |= own.operation.place != first.operation.place;
    are_unlike |= own.operation.meaning != first.operation.meaning ||
                  own.operation.keys != first.operation.keys;
    for (const auto& [one, other] : {std::pair(&first, &own), std::pair(&own, &first)}) {
      for (const auto& [index, count] : one->issued_before) {
        const auto theirs = other->issued_before.find(index);
        const bool differs = theirs == other->issued_before.end() || theirs->second != count;
        if (differs && opposite_orders_.empty() &&
            std::ranges::count(members(index), group.members[0]) > 0 &&
            std::ranges::count(members(index), group.members[member]) > 0) {
          opposite_orders_ = {{group.members[0], first.operation},
                              {group.members[member], own.operation}};
        }
      }
    }
  }
  const auto meeting = [&] {
    Meeting all;
    for (std::size_t member = 0; member < group.members.size(); ++member)
      all.emplace(group.members[member], open_of(member).operation);
    return all;
  };
  if (are_unlike && unlike_.size() < kMostUnlike) unlike_.push_back(meeting());
  if (have_other_lines && !group.has_other_lines && mismatch_.empty()) parting_ = meeting();
  group.has_other_lines = have_other_lines;
}

const Operation* Groups::left_open(Count rank) const {
  for (const auto& [number, entry] : ranks_[rank].open) {
    if (entry.operation.kind != "recv") return &entry.operation;
  }
  return nullptr;
}

void Groups::pair_transfer(Count rank, std::size_t group, const Operation& operation) {
  for (const Count peer : members(group)) {
    if (operation.peer != peer && operation.peer != -1) continue;
    const auto other = std::ranges::find_if(ranks_[peer].open, [&](const auto& entry) {
      const Operation& theirs = entry.second.operation;
      return entry.second.group == group && theirs.kind != operation.kind &&
             (theirs.tag == operation.tag || is_nccl(group)) && theirs.peer &&
             (theirs.peer == rank || theirs.peer == -1);
    });
    if (other == ranks_[peer].open.end()) continue;
    if (!other->second.operation.fits(operation)) {
      if (mismatch_.empty()) mismatch_ = {{rank, operation}, {peer, other->second.operation}};
      return;
    }
    ++completed_;
    ranks_[peer].open.erase(other);
    ranks_[rank].open.erase(Count{operation.number});
    return;
  }
}

const Operation* Groups::open(Count rank, Count number) const {
  const auto found = ranks_[rank].open.find(number);
  return found == ranks_[rank].open.end() ? nullptr : &found->second.operation;
}

std::vector<Count> Groups::awaited(Count rank, Count number) const {
  const auto& [index, operation, issued_before] = ranks_[rank].open.at(number);
  if (operation.peer >= 0) return {*operation.peer};
  const Group& group = groups_[index];
  const auto& own = group.unpaired[std::ranges::find(group.members, rank) - group.members.begin()];
  const auto position = static_cast<std::size_t>(std::ranges::find(own, number) - own.begin());
  std::vector<Count> ranks;
  for (std::size_t member = 0; member < group.members.size(); ++member) {
    if (group.members[member] != rank &&
        (operation.peer || group.unpaired[member].size() <= position))
      ranks.push_back(group.members[member]);
  }
  return ranks;
}

std::vector<Count> Groups::awaited(Count rank) const {
  const auto& open = ranks_[rank].open;
  return open.empty() ? std::vector<Count>() : awaited(rank, open.rbegin()->first);
}

}  // namespace lockstep::referee
