#include "sim/referee/judge/roles.hpp"

#include <algorithm>
#include <numeric>

namespace lockstep::referee {
namespace {

const WeightSet* set_named(const RankRecord& rank, Count name) {
  const auto found = std::ranges::find(rank.weights, name, &WeightSet::name);
  return found == rank.weights.end() ? nullptr : &*found;
}

}  // namespace

Roles::Roles(const AttemptRecord& record) : record_(record) {
  for (const auto& [by, groups] : record.facts.links) {
    std::vector<Count>& labels = labels_[by];
    labels.resize(record.ranks.size());
    std::iota(labels.begin(), labels.end(), 0);
    for (const std::vector<Count>& group : groups) {
      for (const Count rank : group)
        std::ranges::replace(labels, Count{labels[rank]}, Count{labels[group[0]]});
    }
  }
}

bool Roles::are_linked(Linked::By by, Count one, Count other) const {
  const auto found = labels_.find(by);
  return found != labels_.end() && found->second[one] == found->second[other];
}

bool Roles::hold_different_parts(Count one, Count other) const {
  return std::ranges::any_of(record_.ranks[one].weights, [&](const WeightSet& own) {
    if (std::ranges::count(own.holders, other) > 0) return false;
    const WeightSet* theirs = set_named(record_.ranks[other], own.name);
    // The shards of FSDP and ZeRO are gathered before use, so each rank runs the whole model.
    if (theirs == nullptr) return own.wrapper != "FSDP" && own.wrapper != "ZeRO";
    return theirs->latest() != own.latest();
  });
}

bool Roles::repeat_each_others_work(Count one, Count other) const {
  const RankRecord& own = record_.ranks[one];
  const RankRecord& theirs = record_.ranks[other];
  const auto is_replica = [&](const WeightSet& set) {
    return set.wrapper == "DDP" && std::ranges::count(set.holders, other) > 0;
  };
  const Count steps = std::min(own.steps(), theirs.steps());
  if (steps == 0 || !own.routes || std::ranges::none_of(own.weights, is_replica)) return false;
  const std::optional<Count>& inputs = own.step_records[steps - 1].inputs;
  return inputs && inputs == theirs.step_records[steps - 1].inputs;
}

bool Roles::are_partners(Count one, Count other) const {
  if (repeat_each_others_work(one, other)) return false;
  return are_linked(Linked::By::activations_between_layers, one, other) ||
         (are_linked(Linked::By::activations, one, other) && hold_different_parts(one, other));
}

bool Roles::train_one_model(Count one, Count other) const {
  const std::vector<WeightSet>& sets = record_.ranks[one].weights;
  const auto is_shared = [&](const WeightSet& own) {
    const WeightSet* theirs = set_named(record_.ranks[other], own.name);
    if (theirs == nullptr) return false;
    const std::size_t steps = std::min(own.samples.size(), theirs->samples.size());
    for (std::size_t step = 0; step < steps; ++step) {
      const Checksum sum = own.samples[step].settled;
      if (sum == theirs->samples[step].settled && sum != own.first) return true;
    }
    return false;
  };
  return are_linked(Linked::By::gradients, one, other) || std::ranges::any_of(sets, is_shared);
}

}  // namespace lockstep::referee
