#include "sim/explain/evidence.hpp"

#include <algorithm>
#include <array>

#include "sim/base/text.hpp"

namespace lockstep::explain {
namespace {

/// Whether two reports of a rank's wait may be of the same call.
bool may_be_one_call(const Call& one, const Call& other) {
  return (one.group.empty() || other.group.empty() || one.group == other.group) &&
         (!one.number || !other.number || one.number == other.number);
}

void absorb_rank(RankEvidence& own, RankEvidence other) {
  // A dump knows more than a log, except that the rank timed out, and after how long.
  const auto worth = [](const RankEvidence& rank) {
    return rank.open.empty() ? -1 : static_cast<int>(rank.open.front().source);
  };
  if (worth(other) > worth(own)) std::swap(own.open, other.open);
  for (const Call& lesser : other.open) {
    Call& first = own.open.front();
    if (!may_be_one_call(first, lesser)) continue;
    first.waited_ms = std::max(first.waited_ms, lesser.waited_ms);
    if (first.place.line == 0) first.place = lesser.place;
  }
  if (other.has_dump || own.from.file < 0) {
    own.progress = std::move(other.progress);
    own.from = other.from;
  }
  if (!own.error) own.error = std::move(other.error);
  own.has_dump |= other.has_dump;
  if (other.has_dump) own.last_in_doubt = std::move(other.last_in_doubt);
  own.was_missed |= other.was_missed;
  own.was_stopped |= other.was_stopped;
  own.should_have_report |= other.should_have_report;
}

}  // namespace

std::string local_group_name(std::string_view number) { return "PG " + std::string(number); }

bool is_local_group_name(std::string_view name) { return name.starts_with("PG "); }

Count Evidence::ranks_shown() const {
  return std::max({world_size, least_world_size, ranks.empty() ? 0 : ranks.rbegin()->first + 1});
}

bool Evidence::shows_failure() const {
  return sizes_differ || error_without_rank || trouble ||
         std::ranges::any_of(ranks, [](const auto& each) {
           return each.second.error || !each.second.open.empty();
         });
}

void Evidence::absorb(Evidence other) {
  for (auto& [rank, evidence] : other.ranks) absorb_rank(ranks[rank], std::move(evidence));
  for (auto& [name, group] : other.groups) {
    ProcessGroup& known = groups[name];
    if (known.title.empty()) known.title = std::move(group.title);
    if (known.members.empty()) known.members = std::move(group.members);
  }
  nodes.merge(other.nodes);
  files_missing_lines.merge(other.files_missing_lines);
  world_size = std::max(world_size, other.world_size);
  least_world_size = std::max(least_world_size, other.least_world_size);
  has_other_groups |= other.has_other_groups;
  if (script.empty()) script = std::move(other.script);
  if (!sizes_differ) sizes_differ = std::move(other.sizes_differ);
  if (!error_without_rank) error_without_rank = std::move(other.error_without_rank);
  if (!trouble) trouble = std::move(other.trouble);
}

bool Evidence::contradicts(const Evidence& other) const {
  return std::ranges::any_of(other.ranks, [&](const auto& each) {
    const auto found = ranks.find(each.first);
    if (found == ranks.end()) return false;
    const RankEvidence& own = found->second;
    const RankEvidence& theirs = each.second;
    if (own.has_dump && theirs.has_dump && own.open.empty() != theirs.open.empty()) return true;
    if (own.error && theirs.error) return own.error->summary != theirs.error->summary;
    if (own.open.empty() || theirs.open.empty()) return false;
    const Call& one = own.open.front();
    const Call& another = theirs.open.front();
    return one.source == another.source &&
           (!may_be_one_call(one, another) || one.place != another.place);
  });
}

std::string kind_of_call(std::string_view name) {
  // The first that matches wins, so "reducescatter" stands before "reduce".
  constexpr auto kKinds = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"coalesced", ""},
       {"unknown", ""},
       {"batchisend", ""},
       {"allreduce", "all-reduce"},
       {"allgather", "all-gather"},
       {"reducescatter", "reduce-scatter"},
       {"alltoall", "all-to-all"},
       {"broadcast", "broadcast"},
       {"reduce", "reduce"},
       {"gather", "gather"},
       {"scatter", "scatter"},
       {"send", "send"},
       {"isend", "send"},
       {"recv", "recv"},
       {"irecv", "recv"},
       {"barrier", "barrier"},
       {"monitoredbarrier", "barrier"}});
  if (const std::size_t colon = name.find(':'); colon != name.npos) name.remove_prefix(colon + 1);
  std::string letters = lowercase(name.substr(0, 64));
  std::erase(letters, '_');
  for (const auto& [start, kind] : kKinds) {
    if (letters.starts_with(start)) return std::string(kind);
  }
  return "";
}

bool is_library_file(std::string_view path) {
  // PyTorch may have been built from source. A user's own folder may be called "torch" too.
  constexpr auto kParts = std::to_array<std::string_view>(
      {"site-packages/", "dist-packages/", "/lib/python3", "/lib64/python3", "/torch/_",
       "/torch/autograd/", "/torch/cuda/", "/torch/distributed/", "/torch/multiprocessing/",
       "/torch/nn/", "/torch/optim/", "/torch/utils/"});
  return path.starts_with('<') || std::ranges::any_of(kParts, [&](std::string_view part) {
           return path.find(part) != path.npos;
         });
}

}  // namespace lockstep::explain
