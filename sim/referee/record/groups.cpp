#include "sim/referee/record/groups.hpp"

#include <algorithm>
#include <set>

#include "sim/base/error.hpp"

namespace lockstep::referee {

void Groups::declare(Count rank, Count number, const std::string& name,
                     std::vector<Count> members) {
  const std::set<Count> distinct(members.begin(), members.end());
  if (!distinct.contains(rank) || distinct.size() != members.size() || *distinct.begin() < 0 ||
      *distinct.rbegin() >= std::ssize(ranks_))
    bad_input("rank {} reports a group of ranks that the job does not have", rank);
  const auto [entry, is_new] = named_.try_emplace({name, members}, groups_.size());
  if (is_new) {
    const std::size_t size = members.size();
    groups_.push_back({std::move(members), std::vector<std::deque<Count>>(size)});
  }
  ranks_[rank].groups[number] = entry->second;
}

std::size_t Groups::index_of(Count rank, Count number) const {
  const auto found = ranks_[rank].groups.find(number);
  if (found == ranks_[rank].groups.end()) bad_input("rank {} reports an unknown group", rank);
  return found->second;
}

void Groups::issue(Count rank, std::size_t group, Operation operation) {
  const Count number = operation.number;
  if (operation.peer && *operation.peer != -1 &&
      std::ranges::count(members(group), *operation.peer) == 0)
    bad_input("rank {} reports a peer outside its group", rank);
  const auto [entry, is_new] = ranks_[rank].open.emplace(number, Open{group, std::move(operation)});
  if (!is_new) bad_input("rank {} reports one operation twice", rank);
  const Operation& issued = entry->second.operation;
  if (issued.peer) return pair_transfer(rank, group, issued);
  pair_collective(rank, groups_[group], issued);
}

void Groups::pair_collective(Count rank, Group& group, const Operation& operation) {
  const std::vector<Count>& members = group.members;
  std::deque<Count>& own = group.unpaired[std::ranges::find(members, rank) - members.begin()];
  const std::size_t position = own.size();
  own.push_back(operation.number);

  std::vector<const Operation*> met;
  for (std::size_t member = 0; member < members.size(); ++member) {
    if (group.unpaired[member].size() <= position) continue;
    met.push_back(&operation_of(members[member], group.unpaired[member][position]));
    if (mismatch_.empty() && !met.back()->call.pairs_with(operation.call))
      group.parts_at = position;
  }
  if (group.parts_at == position) {
    for (std::size_t member = 0; member < members.size(); ++member) {
      if (group.unpaired[member].size() > position)
        mismatch_.emplace(members[member],
                          operation_of(members[member], group.unpaired[member][position]));
    }
  }
  if (met.size() < members.size() || position > 0 || group.parts_at == position) return;

  crossings_.see(members, met);
  if (operation.kind != "create") ++completed_;
  if (group.parts_at) --*group.parts_at;
  for (std::size_t member = 0; member < members.size(); ++member) {
    ranks_[members[member]].open.erase(group.unpaired[member].front());
    group.unpaired[member].pop_front();
  }
}

void Groups::pair_transfer(Count rank, std::size_t group, const Operation& operation) {
  for (const Count peer : members(group)) {
    if (operation.peer != peer && operation.peer != -1) continue;
    const auto other = std::ranges::find_if(ranks_[peer].open, [&](const auto& entry) {
      const Operation& theirs = entry.second.operation;
      return entry.second.group == group && theirs.kind != operation.kind &&
             theirs.tag == operation.tag && (theirs.peer == rank || theirs.peer == -1);
    });
    if (other == ranks_[peer].open.end()) continue;
    if (!other->second.operation.call.pairs_with(operation.call)) {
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
  const auto& [index, operation] = ranks_[rank].open.at(number);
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
