#include "sim/explain/judge/replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/referee/judge/collectives.hpp"

namespace lockstep::explain {
namespace {

constexpr std::size_t kMostClasses = 1 << 14;

/// What all ranks must agree on in a call: its kind, and its size and type.
using Terms = std::pair<std::string, std::string>;

/// Writes the terms of an open call's calls so that those from logs and from dumps compare.
class TermsOfCalls {
 public:
  explicit TermsOfCalls(const OpenCall& open_call) {
    for (const OpenCall::Member& member : open_call.members) {
      if (member.call == nullptr || !member.call->needs_equal_sizes()) continue;
      has_sizes_ |= member.call->elements.has_value();
      has_types_ &= !member.call->type.empty();
    }
  }

  /// It gives nothing for a call that is described too little to compare.
  std::optional<Terms> of(const Call* call) const {
    if (call == nullptr || call->kind.empty()) return std::nullopt;
    if (!has_sizes_ || !call->needs_equal_sizes()) return Terms{call->kind, ""};
    if (!call->elements) return std::nullopt;
    return Terms{call->kind, fmt::format("{} {}", *call->elements, has_types_ ? call->type : "")};
  }

 private:
  bool has_sizes_ = false;
  bool has_types_ = true;
};

class Replay {
 public:
  explicit Replay(const Scene& scene) : scene_(scene), representative_of_(scene.ranks.size()) {
    find_classes();
  }

  std::optional<Ruling> rule() {
    if (classes_.size() > kMostClasses) return std::nullopt;
    referee::AttemptRecord record(std::ssize(classes_));
    for (Count representative = 0; representative < record.world_size(); ++representative)
      record.take(representative, referee::Started{representative});
    tell_failures(record);
    for (const bool is_finished : {true, false}) {
      for (std::size_t index = 0; index < scene_.open_calls.size(); ++index)
        tell_calls(record, index, is_finished);
    }
    for (Count representative = 0; representative < record.world_size(); ++representative) {
      if (record.is_blocked(representative)) continue;
      // A rank that waits in a call which fits, or in an unknown one, might yet have gone on.
      const bool might_go_on = state_of_class(representative).state == State::waiting;
      record.take(representative,
                  might_go_on ? referee::Event(referee::Sign::halt) : referee::Ended{});
    }
    return ruling_on(record);
  }

 private:
  using Role = OpenCall::Role;

  const RankState& state_of_class(Count representative) const {
    return scene_.ranks[classes_[representative].front()];
  }

  /// Ranks are of one class if they have the same state, and the same part in every open call.
  void find_classes() {
    Count labels = 0;
    const auto refine = [&](auto& known, Count rank, auto trait) {
      Count& label = representative_of_[rank];
      label = known.try_emplace({label, std::move(trait)}, ++labels).first->second;
    };
    std::map<std::pair<Count, std::pair<State, Place>>, Count> by_state;
    for (Count rank = 0; rank < std::ssize(scene_.ranks); ++rank) {
      const RankState& own = scene_.ranks[rank];
      refine(by_state, rank,
             std::pair(own.state,
                       own.state == State::failed ? place_of(*own.evidence->error) : Place()));
    }
    for (const OpenCall& open_call : scene_.open_calls) {
      const TermsOfCalls& terms = terms_.emplace_back(open_call);
      const bool is_transfer = open_call.call().peer.has_value();
      std::map<std::pair<Count, std::tuple<Role, std::optional<Terms>, Count>>, Count> by_part;
      for (const auto& [rank, role, call] : open_call.members)
        refine(by_part, rank, std::tuple(role, terms.of(call), is_transfer ? rank : 0));
    }
    std::map<Count, Count> numbers;
    for (Count rank = 0; rank < std::ssize(scene_.ranks); ++rank) {
      const auto [entry, is_new] =
          numbers.try_emplace(representative_of_[rank], std::ssize(numbers));
      if (is_new) classes_.emplace_back();
      representative_of_[rank] = entry->second;
      classes_[entry->second].push_back(rank);
    }
  }

  /// The referee takes errors at one place for the same. Without a stack, its type stands for that.
  static Place place_of(const RankError& error) {
    return error.place.line > 0 ? error.place : Place{error.name};
  }

  void tell_failures(referee::AttemptRecord& record) const {
    std::map<std::pair<Citation, Count>, const RankError*> in_order;
    for (Count rank = 0; rank < std::ssize(scene_.ranks); ++rank) {
      const RankState& own = scene_.ranks[rank];
      if (own.state == State::failed)
        in_order[{own.evidence->error->from, representative_of_[rank]}] = &*own.evidence->error;
    }
    for (const auto& [key, error] : in_order)
      record.take(key.second,
                  referee::Failure{.place = place_of(*error), .summary = error->summary});
  }

  /// One member of each class, leaving out those that have got through by a call that is not known.
  std::map<Count, const OpenCall::Member*> representatives_in(std::size_t index) const {
    std::map<Count, const OpenCall::Member*> members;
    for (const OpenCall::Member& member : scene_.open_calls[index].members) {
      const bool is_through = member.role == Role::finished || member.role == Role::seems_past;
      if (!is_through || terms_[index].of(member.call))
        members.try_emplace(representative_of_[member.rank], &member);
    }
    return members;
  }

  /// Each open call is a group of its own to the referee, and its index numbers the operations.
  void tell_calls(referee::AttemptRecord& record, std::size_t index, bool is_finished) const {
    const auto members = representatives_in(index);
    const auto number = static_cast<Count>(index);
    referee::GroupMade group{.number = number, .name = std::to_string(index)};
    Terms usual{"collective", ""};
    for (const auto& [representative, member] : members) {
      group.members.push_back(representative);
      usual = terms_[index].of(member->call).value_or(usual);
    }
    for (const auto& [representative, member] : members) {
      if (member->call == nullptr || (member->role != Role::waits_here) != is_finished) continue;
      const auto [name, shape] = terms_[index].of(member->call).value_or(usual);
      referee::Operation operation{.number = number,
                                   .group = number,
                                   .kind = name,
                                   .name = name,
                                   .shape = shape,
                                   .waits = false,
                                   .blocks = !is_finished};
      if (member->call->peer) operation.peer = representative_of_[*member->call->peer];
      record.take(representative, group);
      record.take(representative, std::move(operation));
    }
  }

  void add_ranks(std::vector<Count>& ranks, Count representative) const {
    ranks.insert(ranks.end(), classes_[representative].begin(), classes_[representative].end());
  }

  Ruling ruling_on(const referee::AttemptRecord& record) const {
    Ruling ruling{.awaited = std::vector<std::vector<Count>>(scene_.open_calls.size())};
    referee::Conclusions conclusions;
    referee::judge_ending(record, conclusions);
    const auto& findings = conclusions.judgement.findings;
    if (!findings.empty() && findings.front().id == FindingId::rank_error) {
      for (const auto& [first, count] : findings.front().ranks.ranges()) {
        for (Count representative = first; representative < first + count; ++representative)
          add_ranks(ruling.failed, representative);
      }
    }
    std::ranges::sort(ruling.failed);
    for (Count representative = 0; representative < record.world_size(); ++representative) {
      const auto index = state_of_class(representative).open_call;
      if (!index || !ruling.awaited[*index].empty() ||
          record.groups.open(representative, static_cast<Count>(*index)) == nullptr)
        continue;
      for (const Count other : record.groups.awaited(representative, static_cast<Count>(*index)))
        add_ranks(ruling.awaited[*index], other);
      std::ranges::sort(ruling.awaited[*index]);
    }
    if (const referee::Meeting& parted = record.groups.mismatch(); !parted.empty()) {
      ruling.mismatch = parted.begin()->second.group;
      std::map<Terms, std::vector<Count>> sides;
      for (const OpenCall::Member& member : scene_.open_calls[*ruling.mismatch].members) {
        const auto terms = terms_[*ruling.mismatch].of(member.call);
        if (terms && parted.contains(representative_of_[member.rank]))
          sides[*terms].push_back(member.rank);
      }
      for (auto& [terms, ranks] : sides) ruling.sides.push_back(std::move(ranks));
    }
    return ruling;
  }

  const Scene& scene_;
  std::vector<Count> representative_of_;  ///< By rank: its class, which is one rank to the referee.
  std::vector<std::vector<Count>> classes_;
  std::vector<TermsOfCalls> terms_;
};

}  // namespace

std::optional<Ruling> ask_referee(const Scene& scene) { return Replay(scene).rule(); }

}  // namespace lockstep::explain
