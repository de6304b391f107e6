#include "sim/explain/judge/replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/referee/judge/collectives.hpp"

namespace lockstep::explain {
namespace {

constexpr std::size_t kMostKindsOfRank = 1 << 14;

/// What all ranks must agree on in a call: its kind, and its size and type.
using Terms = std::pair<std::string, std::string>;

/// Writes the terms of a gathering's calls so that those from logs and from dumps compare.
class TermsOfCalls {
 public:
  explicit TermsOfCalls(const Gathering& gathering) {
    for (const Gathering::Member& member : gathering.members) {
      if (member.call == nullptr || !has_fixed_size(*member.call)) continue;
      has_sizes_ |= member.call->elements.has_value();
      has_types_ &= !member.call->type.empty();
    }
  }

  /// It gives nothing for a call that is described too little to compare.
  std::optional<Terms> of(const Call* call) const {
    if (call == nullptr || call->kind.empty()) return std::nullopt;
    if (!has_sizes_ || !has_fixed_size(*call)) return Terms{call->kind, ""};
    if (!call->elements) return std::nullopt;
    return Terms{call->kind, fmt::format("{} {}", *call->elements, has_types_ ? call->type : "")};
  }

 private:
  /// The ranks of an all-to-all, a gather or a scatter may give different sizes.
  static bool has_fixed_size(const Call& call) {
    return call.kind.find("reduce") != std::string::npos || call.kind == "all-gather" ||
           call.kind == "broadcast";
  }

  bool has_sizes_ = false;
  bool has_types_ = true;
};

class Replay {
 public:
  explicit Replay(const Scene& scene) : scene_(scene), kind_of_rank_(scene.ranks.size()) {
    sort_ranks();
  }

  std::optional<Ruling> rule() {
    if (alike_.size() > kMostKindsOfRank) return std::nullopt;
    referee::AttemptRecord record(std::ssize(alike_));
    for (Count kind = 0; kind < record.world_size(); ++kind)
      record.take(kind, referee::Started{kind});
    tell_failures(record);
    for (const bool is_finished : {true, false}) {
      for (std::size_t index = 0; index < scene_.gatherings.size(); ++index)
        tell_calls(record, index, is_finished);
    }
    for (Count kind = 0; kind < record.world_size(); ++kind) {
      if (record.is_blocked(kind)) continue;
      // A rank that waits in a call which fits, or in an unknown one, might yet have gone on.
      const bool might_go_on = position_of(kind).state == State::waiting;
      record.take(kind, might_go_on ? referee::Event(referee::Sign::halt) : referee::Ended{});
    }
    return ruling_on(record);
  }

 private:
  using Role = Gathering::Role;

  const Position& position_of(Count kind) const { return scene_.ranks[alike_[kind].front()]; }

  /// Ranks are alike if they have the same state, and the same part in every gathering.
  void sort_ranks() {
    Count labels = 0;
    const auto refine = [&](auto& known, Count rank, auto trait) {
      Count& label = kind_of_rank_[rank];
      label = known.try_emplace({label, std::move(trait)}, ++labels).first->second;
    };
    std::map<std::pair<Count, std::pair<State, Place>>, Count> by_state;
    for (Count rank = 0; rank < std::ssize(scene_.ranks); ++rank) {
      const Position& own = scene_.ranks[rank];
      refine(by_state, rank,
             std::pair(own.state,
                       own.state == State::failed ? place_of(*own.evidence->error) : Place()));
    }
    for (const Gathering& gathering : scene_.gatherings) {
      const TermsOfCalls& terms = terms_.emplace_back(gathering);
      const bool is_transfer = gathering.call().peer.has_value();
      std::map<std::pair<Count, std::tuple<Role, std::optional<Terms>, Count>>, Count> by_part;
      for (const auto& [rank, role, call] : gathering.members)
        refine(by_part, rank, std::tuple(role, terms.of(call), is_transfer ? rank : 0));
    }
    std::map<Count, Count> kinds;
    for (Count rank = 0; rank < std::ssize(scene_.ranks); ++rank) {
      const auto [entry, is_new] = kinds.try_emplace(kind_of_rank_[rank], std::ssize(kinds));
      if (is_new) alike_.emplace_back();
      kind_of_rank_[rank] = entry->second;
      alike_[entry->second].push_back(rank);
    }
  }

  /// The referee takes errors at one place for the same. Without a stack, its type stands for that.
  static Place place_of(const RankError& error) {
    return error.place.line > 0 ? error.place
                                : Place{error.summary.substr(0, error.summary.find(':'))};
  }

  void tell_failures(referee::AttemptRecord& record) const {
    std::map<std::pair<Citation, Count>, const RankError*> in_order;
    for (Count rank = 0; rank < std::ssize(scene_.ranks); ++rank) {
      const Position& own = scene_.ranks[rank];
      if (own.state == State::failed)
        in_order[{own.evidence->error->from, kind_of_rank_[rank]}] = &*own.evidence->error;
    }
    for (const auto& [key, error] : in_order)
      record.take(key.second,
                  referee::Failure{.place = place_of(*error), .summary = error->summary});
  }

  /// One member of each kind, leaving out those that have got through by a call that is not known.
  std::map<Count, const Gathering::Member*> cast_of(std::size_t index) const {
    std::map<Count, const Gathering::Member*> cast;
    for (const Gathering::Member& member : scene_.gatherings[index].members) {
      const bool is_through = member.role == Role::finished || member.role == Role::passed;
      if (!is_through || terms_[index].of(member.call))
        cast.try_emplace(kind_of_rank_[member.rank], &member);
    }
    return cast;
  }

  /// Each gathering is a group of its own to the referee, and its index numbers the operations.
  void tell_calls(referee::AttemptRecord& record, std::size_t index, bool is_finished) const {
    const auto cast = cast_of(index);
    const auto number = static_cast<Count>(index);
    referee::GroupMade group{.number = number, .name = std::to_string(index)};
    Terms usual{"collective", ""};
    for (const auto& [kind, member] : cast) {
      group.members.push_back(kind);
      usual = terms_[index].of(member->call).value_or(usual);
    }
    for (const auto& [kind, member] : cast) {
      if (member->call == nullptr || (member->role != Role::stands) != is_finished) continue;
      const auto [name, shape] = terms_[index].of(member->call).value_or(usual);
      referee::Operation operation{.number = number,
                                   .group = number,
                                   .kind = name,
                                   .name = name,
                                   .shape = shape,
                                   .waits = false,
                                   .blocks = !is_finished};
      if (member->call->peer) operation.peer = kind_of_rank_[*member->call->peer];
      record.take(kind, group);
      record.take(kind, std::move(operation));
    }
  }

  void add_ranks(std::vector<Count>& ranks, Count kind) const {
    ranks.insert(ranks.end(), alike_[kind].begin(), alike_[kind].end());
  }

  Ruling ruling_on(const referee::AttemptRecord& record) const {
    Ruling ruling{.awaited = std::vector<std::vector<Count>>(scene_.gatherings.size())};
    referee::Conclusions conclusions;
    referee::judge_ending(record, conclusions);
    if (!conclusions.judgement.findings.empty()) {
      const Finding& finding = conclusions.judgement.findings.front();
      ruling.finding = finding.id;
      for (const auto& [first, count] : finding.ranks.ranges()) {
        for (Count kind = first; kind < first + count && finding.id == FindingId::rank_error;
             ++kind)
          add_ranks(ruling.failed, kind);
      }
    }
    std::ranges::sort(ruling.failed);
    for (Count kind = 0; kind < record.world_size(); ++kind) {
      const auto index = position_of(kind).gathering;
      if (!index || !ruling.awaited[*index].empty() ||
          record.groups.open(kind, static_cast<Count>(*index)) == nullptr)
        continue;
      for (const Count other : record.groups.awaited(kind, static_cast<Count>(*index)))
        add_ranks(ruling.awaited[*index], other);
      std::ranges::sort(ruling.awaited[*index]);
    }
    if (const referee::Meeting& parted = record.groups.mismatch(); !parted.empty()) {
      ruling.mismatch = parted.begin()->second.group;
      std::map<Terms, std::vector<Count>> sides;
      for (const Gathering::Member& member : scene_.gatherings[*ruling.mismatch].members) {
        const auto terms = terms_[*ruling.mismatch].of(member.call);
        if (terms && parted.contains(kind_of_rank_[member.rank]))
          sides[*terms].push_back(member.rank);
      }
      for (auto& [terms, ranks] : sides) ruling.sides.push_back(std::move(ranks));
    }
    return ruling;
  }

  const Scene& scene_;
  std::vector<Count> kind_of_rank_;  ///< The rank that stands for it before the referee.
  std::vector<std::vector<Count>> alike_;
  std::vector<TermsOfCalls> terms_;
};

}  // namespace

std::optional<Ruling> ask_referee(const Scene& scene) { return Replay(scene).rule(); }

}  // namespace lockstep::explain
