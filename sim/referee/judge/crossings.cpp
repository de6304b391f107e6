#include "sim/referee/judge/crossings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/referee/judge/sites.hpp"

namespace lockstep::referee {
namespace {

constexpr std::size_t kMostKeys = 4096;

Finding crossed(Cause cause, std::span<const Count> members,
                std::span<const Operation* const> met) {
  Finding finding(FindingId::crossed_collectives, Severity::error, cause);
  std::map<Count, const Operation*> by_rank;
  for (std::size_t member = 0; member < met.size(); ++member)
    by_rank[members[member]] = met[member];
  for (const auto& [rank, operation] : by_rank) {
    finding.ranks.add(rank);
    const std::string keys = fmt::format(" of '{}'", fmt::join(operation->keys, "', '"));
    add_site(finding.sites, rank, operation->place,
             operation->words(false) + (operation->keys.empty() ? "" : keys));
  }
  return finding;
}

}  // namespace

void Crossings::see(std::span<const Count> members, std::span<const Operation* const> met) {
  const Operation* first = nullptr;
  for (std::size_t member = 0; member < met.size(); ++member) {
    const Operation& mine = *met[member];
    if (!mine.meaning) continue;
    if (!mine.keys.empty()) {
      KeyedLoop& loop = loops_[*mine.meaning];
      for (const std::string& key : mine.keys) {
        if (loop.first_user.size() < kMostKeys) loop.first_user.emplace(key, members[member]);
        const auto user = loop.first_user.find(key);
        loop.shares_keys |= user != loop.first_user.end() && user->second != members[member];
      }
    }
    if (mine.is_zeros) continue;
    if (first == nullptr) first = &mine;
    if (mine.meaning != first->meaning) {
      if (!from_other_lines_) from_other_lines_ = crossed(Cause::observed, members, met);
    } else if (mine.keys != first->keys && !loops_[*mine.meaning].out_of_order) {
      loops_[*mine.meaning].out_of_order = crossed(Cause::other_keys, members, met);
    }
  }
}

std::optional<Finding> Crossings::finding() const {
  for (const auto& [meaning, loop] : loops_) {
    if (loop.shares_keys && loop.out_of_order) return loop.out_of_order;
  }
  return from_other_lines_;
}

}  // namespace lockstep::referee
