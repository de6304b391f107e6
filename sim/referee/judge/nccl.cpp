#include "sim/referee/judge/nccl.hpp"

#include <algorithm>
#include <list>

#include "sim/referee/judge/sites.hpp"

namespace lockstep::referee {
namespace {

std::optional<Finding> shared_gpu(const AttemptRecord& record, Shape shape) {
  std::map<std::tuple<std::size_t, Count, std::string>, std::map<Count, Place>> users;
  for (Count rank = 0; rank < record.world_size(); ++rank) {
    for (const auto& [group, use] : record.ranks[rank].gpus)
      users[{group, rank / shape.per_node(), use.gpu}].emplace(rank, use.place);
  }
  for (const auto& [key, places] : users) {
    if (places.size() == 1) continue;
    Finding finding(FindingId::wrong_device, Severity::error, Cause::shared_gpu);
    finding.detail = std::get<std::string>(key);
    for (const auto& [rank, place] : places) {
      finding.ranks.add(rank);
      add_site(finding.sites, rank, place, "a collective on GPU " + finding.detail);
    }
    return finding;
  }
  return std::nullopt;
}

/// Plays the sends and receives as NCCL does. Between two ranks they go one after another, unless
/// they are issued as a batch. The first one between two ranks also holds up all that follow, since
/// it waits for the peer in order to connect.
class Transfers {
 public:
  explicit Transfers(const AttemptRecord& record) : left_(record.ranks.size()) {
    for (std::size_t rank = 0; rank < left_.size(); ++rank) {
      for (const Transfer& transfer : record.ranks[rank].nccl_transfers)
        left_[rank].push_back(&transfer);
    }
    for (bool has_moved = true; std::exchange(has_moved, false);) {
      for (Count rank = 0; rank < std::ssize(left_); ++rank) has_moved |= pair_one(rank);
    }
  }

  /// Ranks that each wait for the next, though that has issued its part behind another.
  Meeting circle() const {
    for (Count first = 0; first < std::ssize(left_); ++first) {
      Meeting path;
      Count rank = first;
      while (!left_[rank].empty() && is_issued_by_peer(rank, *left_[rank].front()) &&
             path.emplace(rank, left_[rank].front()->second).second)
        rank = *left_[rank].front()->second.peer;
      if (rank == first && path.size() > 1) return path;
    }
    return {};
  }

 private:
  using Transfer = std::pair<std::size_t, Operation>;

  static bool answers(const Transfer& theirs, const Transfer& own, Count rank) {
    return theirs.first == own.first && theirs.second.peer == rank &&
           theirs.second.kind != own.second.kind;
  }

  bool is_issued_by_peer(Count rank, const Transfer& own) const {
    return own.second.peer >= 0 && std::ranges::any_of(left_[*own.second.peer], [&](auto* theirs) {
             return answers(*theirs, own, rank);
           });
  }

  std::vector<const Transfer*> begun(Count rank) const {
    constexpr std::size_t kMostAtOnce = 256;
    std::vector<const Transfer*> found;
    std::map<std::pair<std::size_t, Count>, Count> batch_with;
    for (const Transfer* transfer : left_[rank]) {
      const auto& [group, operation] = *transfer;
      const Count batch = operation.batch_of_transfers;
      const Count peer = operation.peer.value_or(-1);
      const auto [earlier, is_first] = batch_with.try_emplace({group, peer}, batch);
      if (is_first || (batch != 0 && earlier->second == batch)) found.push_back(transfer);
      const bool connects = batch == 0 && !connected_.contains({group, rank, peer});
      if (connects || found.size() == kMostAtOnce) break;
    }
    return found;
  }

  bool pair_one(Count rank) {
    for (const Transfer* own : begun(rank)) {
      const Count peer = own->second.peer.value_or(-1);
      for (const Transfer* theirs : peer >= 0 ? begun(peer) : std::vector<const Transfer*>()) {
        if (!answers(*theirs, *own, rank)) continue;
        connected_.insert({{own->first, rank, peer}, {own->first, peer, rank}});
        left_[rank].erase(std::ranges::find(left_[rank], own));
        left_[peer].erase(std::ranges::find(left_[peer], theirs));
        return true;
      }
    }
    return false;
  }

  std::vector<std::list<const Transfer*>> left_;
  std::set<std::tuple<std::size_t, Count, Count>> connected_;
};

}  // namespace

Outcome judge_by_nccl(const AttemptRecord& record, Shape shape, Outcome outcome,
                      Conclusions& conclusions) {
  const bool has_ended = outcome == Outcome::completed;
  if (const Meeting& orders = record.groups.opposite_orders(); !orders.empty() && has_ended)
    conclusions.add(finding_at(FindingId::group_order, Severity::warning, Cause::observed, orders));
  if (auto finding = shared_gpu(record, shape)) {
    conclusions.add(std::move(*finding));
    return Outcome::crashed;
  }
  const Meeting circle = Transfers(record).circle();
  if (circle.empty() || !has_ended) return outcome;
  conclusions.add(finding_at(FindingId::collective_mismatch, Severity::error,
                             Cause::transfers_in_order, circle));
  return Outcome::stuck;
}

}  // namespace lockstep::referee
