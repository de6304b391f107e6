#include "sim/explain/judge/scene.hpp"

#include <algorithm>
#include <tuple>

#include "sim/explain/judge/members.hpp"

namespace lockstep::explain {
namespace {

using Role = OpenCall::Role;
using Source = Call::Source;

/// Past so many members of all open calls together, further calls are left unplaced.
constexpr std::size_t kMostMembers = std::size_t{1} << 22;

const GroupProgress* progress_in(const RankEvidence& own, std::string_view group) {
  const auto found = own.progress.find(group);
  return found == own.progress.end() ? nullptr : &found->second;
}

State state_of(const RankEvidence& own, bool has_other_groups, bool has_all_dumps) {
  if (own.error && !own.error->is_late) return State::failed;
  if (!own.open.empty()) return State::waiting;
  if (own.has_dump) return own.last_in_doubt && !has_all_dumps ? State::quiet : State::idle;
  // A log has counts only for the default group.
  if (!own.progress.empty()) return has_other_groups ? State::quiet : State::idle;
  return own.was_missed ? State::quiet : State::silent;
}

/// An error after a timeout may be a result of it, unless there is no one else to have waited for.
void see_late_errors(Scene& scene) {
  const auto has_error = [](const RankState& own) { return own.evidence && own.evidence->error; };
  const auto is_accounted_for = [&](const RankState& own) { return own.waits() || has_error(own); };
  if (!std::ranges::all_of(scene.ranks, is_accounted_for)) return;
  for (RankState& own : scene.ranks) {
    if (has_error(own) && !own.waits()) own.state = State::failed;
  }
}

OpenCall::Member transfer_member(const RankState& own, Count rank, Count peer, const Call& sample) {
  if (!own.waits()) return {rank};
  const auto is_with_peer = [&](const Call& call) {
    return call.group == sample.group && call.peer == peer;
  };
  if (is_with_peer(own.call())) return {rank, Role::waits_here, &own.call()};
  const bool may_have =
      own.call().source != Source::dump || std::ranges::any_of(own.evidence->open, is_with_peer);
  return {rank, may_have ? Role::waits_elsewhere : Role::absent};
}

/// The role of a member that does not stand in collective `number` of `group`.
OpenCall::Member other_member(const RankState& own, Count rank, std::string_view group,
                              Count number, bool is_named) {
  if (own.evidence == nullptr) return {rank};
  const RankEvidence& evidence = *own.evidence;
  if (const GroupProgress* progress = progress_in(evidence, group);
      progress != nullptr && progress->finished >= number) {
    const auto call = std::ranges::find(progress->latest, number, &Call::number);
    // The counts in a log include transfers, so only the very number is proof.
    const bool is_proven =
        evidence.has_dump ? !progress->may_have_failed : progress->finished == number;
    return {rank, is_proven ? Role::finished : Role::seems_past,
            call == progress->latest.end() ? nullptr : &*call};
  }
  for (const Call& call : evidence.open) {
    const bool tells_nothing_new =
        call.source == Source::unspecified && &call != evidence.open.data();
    if (tells_nothing_new || (!call.group.empty() && call.group != group)) continue;
    const bool is_later =
        call.source == Source::watchdog && !call.is_transfer() && call.number > number;
    if (is_later && own.open_call && (is_named || call.number == number + 1))
      return {rank, Role::finished};
    if (!call.peer) return {rank, Role::waits_elsewhere};
  }
  return {rank};
}

/// Whether those that stand in a collective are the ones at fault, since their peers got through.
bool leaves_behind(const OpenCall& open_call) {
  const Call& call = open_call.call();
  if (!call.needs_every_rank() &&
      open_call.count(Role::absent) + open_call.count(Role::waits_elsewhere) > 0)
    return false;
  // A rank that made a smaller call may finish it alone. Only a dump would show that.
  if (call.source != Source::dump)
    return 2 * open_call.count(Role::finished) > std::ssize(open_call.members);
  return open_call.count(Role::waits_here) <= open_call.count(Role::finished);
}

class Placing {
 public:
  Placing(const Evidence& evidence, Scene& scene)
      : evidence_(evidence), scene_(scene), groups_(members_of_groups(evidence, world_size())) {}

  void place_all() {
    for (Count rank = 0; rank < world_size(); ++rank) {
      if (scene_.ranks[rank].waits()) place(rank);
    }
    for (const auto& [key, index] : indices_) fill(key, index);
  }

 private:
  /// A group, and then a collective's number, or the two ranks of a transfer.
  using Key = std::tuple<std::string_view, std::optional<Count>, std::optional<Count>>;

  Count world_size() const { return std::ssize(scene_.ranks); }

  std::optional<Key> key_of(Count rank, const Call& call) const {
    if (call.peer && call.peer != rank && call.peer < world_size())
      return Key{call.group, std::min(rank, *call.peer), std::max(rank, *call.peer)};
    if (call.is_transfer() || call.peer) return std::nullopt;
    if (call.source == Source::stack) return Key{kDefaultGroup, std::nullopt, std::nullopt};
    // The number of a batch of calls may count transfers.
    if (!call.number || (call.kind.empty() && call.source == Source::watchdog)) return std::nullopt;
    if (call.group.empty() && evidence_.has_other_groups) return std::nullopt;
    const auto group = groups_.find(call.group.empty() ? kDefaultGroup : call.group);
    if (group == groups_.end() || !std::ranges::binary_search(group->second.ranks, rank))
      return std::nullopt;
    return Key{group->first, call.number, std::nullopt};
  }

  void place(Count rank) {
    RankState& own = scene_.ranks[rank];
    const auto key = key_of(rank, own.call());
    if (!key) return;
    if (!indices_.contains(*key)) {
      members_ += std::get<2>(*key) ? 2 : groups_.find(std::get<0>(*key))->second.ranks.size();
      if (members_ > kMostMembers) return;
      indices_[*key] = scene_.open_calls.size();
      scene_.open_calls.push_back(
          {.is_numbered = std::get<1>(*key).has_value(), .is_named = false});
    }
    own.open_call = indices_[*key];
    OpenCall& open_call = scene_.open_calls[*own.open_call];
    open_call.is_named |= !own.call().group.empty() && own.call().source >= Source::watchdog;
  }

  void fill(const Key& key, std::size_t index) {
    const auto& [group, number, second] = key;
    OpenCall& open_call = scene_.open_calls[index];
    if (second) {
      const RankState& one = scene_.ranks[*number];
      const RankState& other = scene_.ranks[*second];
      const Call& sample = (one.open_call == index ? one : other).call();
      open_call.members = {transfer_member(one, *number, *second, sample),
                           transfer_member(other, *second, *number, sample)};
      open_call.has_all_members = true;
      return;
    }
    const Members& members = groups_.find(group)->second;
    open_call.has_all_members = members.are_all && open_call.is_numbered;
    for (const Count rank : members.ranks) {
      const RankState& own = scene_.ranks[rank];
      open_call.members.push_back(
          own.open_call == index ? OpenCall::Member{rank, Role::waits_here, &own.call()}
          : number               ? other_member(own, rank, group, *number, open_call.is_named)
                   : OpenCall::Member{rank, own.waits() ? Role::waits_elsewhere : Role::absent});
    }
  }

  const Evidence& evidence_;
  Scene& scene_;
  std::map<std::string, Members, std::less<>> groups_;
  std::map<Key, std::size_t> indices_;
  std::size_t members_ = 0;
};

}  // namespace

Count OpenCall::count(Role role) const { return std::ranges::count(members, role, &Member::role); }

const Call& OpenCall::call() const {
  const auto detail = [](const Member& member) {
    if (member.role != Role::waits_here)
      return std::tuple(false, false, false, Source::unspecified);
    return std::tuple(true, !member.call->kind.empty(), member.call->elements.has_value(),
                      member.call->source);
  };
  return *std::ranges::max_element(members, {}, detail)->call;
}

Count Scene::count(State state) const {
  return std::ranges::count(ranks, state, &RankState::state);
}

Scene set_scene(const Evidence& evidence) {
  const Count world_size = evidence.ranks_shown();
  const bool has_all_dumps = std::ranges::count_if(evidence.ranks, [](const auto& each) {
                               return each.second.has_dump;
                             }) == world_size;
  Scene scene{.ranks = std::vector<RankState>(world_size)};
  for (const auto& [rank, own] : evidence.ranks)
    scene.ranks[rank] = {state_of(own, evidence.has_other_groups, has_all_dumps), &own};
  see_late_errors(scene);
  Placing(evidence, scene).place_all();
  for (const OpenCall& open_call : scene.open_calls) {
    if (!leaves_behind(open_call)) continue;
    for (const OpenCall::Member& member : open_call.members) {
      if (member.role == Role::waits_here) scene.ranks[member.rank].state = State::behind;
    }
  }
  return scene;
}

}  // namespace lockstep::explain
