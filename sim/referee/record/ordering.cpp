#include "sim/referee/record/ordering.hpp"

#include <algorithm>

namespace lockstep::referee {
namespace {

constexpr std::size_t kMostUses = 500'000;
constexpr std::size_t kMostNotWaitedFor = 4096;

void join(VectorClock& into, const VectorClock& other) {
  into.resize(std::max(into.size(), other.size()));
  for (std::size_t rank = 0; rank < other.size(); ++rank)
    into[rank] = std::max(into[rank], other[rank]);
}

}  // namespace

Ordering::Ordering(Count world_size) : ranks_(world_size) {
  const auto nothing = std::make_shared<const VectorClock>(world_size);
  for (Rank& rank : ranks_) rank.known = nothing;
}

void Ordering::learn(Count rank, const VectorClock& clock) {
  std::shared_ptr<const VectorClock>& known = ranks_[rank].known;
  VectorClock joined = *known;
  join(joined, clock);
  if (joined != *known) known = std::make_shared<const VectorClock>(std::move(joined));
}

/// A rank that acts again has got through whatever it waited for.
void Ordering::catch_up(Count rank) {
  auto& arriving = ranks_[rank].arriving;
  for (const auto& carried : arriving) learn(rank, carried->clock);
  std::erase_if(arriving, [](const auto& carried) { return carried->arrivals_left == 0; });
}

void Ordering::tell(Count rank, VectorClock& clock) {
  join(clock, *ranks_[rank].known);
  clock[rank] = uses_.size();
}

void Ordering::issue(Count rank, std::size_t group, std::span<const Count> members,
                     const Operation& operation) {
  catch_up(rank);
  const std::string& kind = operation.kind;
  const bool is_root = operation.root == rank;
  const bool is_from_root = kind == "broadcast" || kind == "scatter";
  const bool gives = kind != "recv" && (!is_from_root || is_root);
  const bool takes = kind != "send" && (!operation.root || is_from_root != is_root);

  std::shared_ptr<Carried> carried = ranks_[rank].any_send;
  if (operation.peer != -1) {
    const Count peer = operation.peer.value_or(-1);
    Channel& channel = channels_[!operation.peer  ? std::tuple(group, peer, peer)
                                 : kind == "send" ? std::tuple(group, rank, peer)
                                                  : std::tuple(group, peer, rank)];
    const Count place = channel.issued[rank]++ - channel.closed;
    if (place == std::ssize(channel.open)) {
      const Count arrivals = operation.peer ? 2 : std::ssize(members);
      channel.open.push_back(std::make_shared<Carried>(VectorClock(), arrivals));
    }
    carried = channel.open[place];
    if (gives) tell(rank, carried->clock);
    if (kind == "send" && operation.peer) tell(rank, ranks_[peer].any_send->clock);
    if (--carried->arrivals_left == 0) {
      channel.open.pop_front();
      ++channel.closed;
    }
  }
  if (!takes) return;
  Rank& own = ranks_[rank];
  if (operation.waits) return own.arriving.push_back(carried);
  own.not_waited_for[operation.number] = carried;
  if (own.not_waited_for.size() > kMostNotWaitedFor)
    own.not_waited_for.erase(own.not_waited_for.begin());
}

void Ordering::wait(Count rank, Count number) {
  if (auto entry = ranks_[rank].not_waited_for.extract(number))
    ranks_[rank].arriving.push_back(entry.mapped());
}

void Ordering::use_store(Count rank, const StoreUse& use) {
  catch_up(rank);
  if (use.kind == StoreUse::Kind::sets) return tell(rank, keys_[use.key]);
  if (use.kind == StoreUse::Kind::has_got && keys_.contains(use.key)) learn(rank, keys_[use.key]);
}

/// The path may have appeared with a folder above it. If it is a folder, its entries were seen.
void Ordering::find(Count rank, const std::string& path) {
  for (const auto& [made, clock] : made_) {
    if (made == path || path.starts_with(made + '/') ||
        (made.starts_with(path + '/') && made.find('/', path.size() + 1) == made.npos))
      learn(rank, clock);
  }
}

void Ordering::use_file(const FileUse& use, Count steps) {
  using Action = FileUse::Action;
  Rank& own = ranks_[use.rank];
  catch_up(use.rank);
  if (use.action == Action::find) return find(use.rank, use.path);
  if (use.action == Action::lock) {
    own.locks.insert(use.path);
    return learn(use.rank, locks_[use.path]);
  }
  if (use.action == Action::unlock) {
    own.locks.erase(use.path);
    return tell(use.rank, locks_[use.path]);
  }
  is_complete_ &= uses_.size() < kMostUses;
  if (!is_complete_) return;
  // A file that is being written appears before it is whole. One that is renamed appears whole.
  const bool appears = use.action != Action::read && use.action != Action::remove;
  if (appears && use.action != Action::rename) tell(use.rank, made_[use.path]);
  uses_.push_back({use, own.known, steps});
  if (use.action == Action::rename) tell(use.rank, made_[use.to]);
  // A lock may be given up by closing its file, which is not seen.
  for (const std::string& lock : own.locks) tell(use.rank, locks_[lock]);
}

}  // namespace lockstep::referee
