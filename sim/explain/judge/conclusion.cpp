#include "sim/explain/judge/conclusion.hpp"

#include <algorithm>

#include "sim/explain/judge/dumped_calls.hpp"
#include "sim/explain/judge/rank_rows.hpp"

namespace lockstep::explain {
namespace {

using Ranks = std::vector<Count>;

/// What one rule makes of a scene. The lists are ascending.
struct RuleResult {
  Pattern pattern = Pattern::no_failure;
  Ranks involved;
  Ranks suspects;
  std::optional<Call> call;
  std::optional<Remark> remark;
};

class Rules {
 public:
  Rules(const Evidence& evidence, const Scene& scene, const Ruling& ruling)
      : evidence_(evidence), scene_(scene), ruling_(ruling) {}

  /// The first rule that applies wins.
  RuleResult apply() const {
    for (const auto rule :
         {&Rules::rank_failed, &Rules::calls_differ, &Rules::sizes_differ, &Rules::idle_or_behind,
          &Rules::sole_rank_without_wait, &Rules::unknown_rank_failed, &Rules::deadlock}) {
      if (auto result = (this->*rule)()) return std::move(*result);
    }
    return no_cause();
  }

 private:
  using Role = OpenCall::Role;

  Count world_size() const { return std::ssize(scene_.ranks); }

  template <class Test>
  Ranks ranks_where(Test test) const {
    Ranks ranks;
    for (Count rank = 0; rank < world_size(); ++rank) {
      if (test(scene_.ranks[rank])) ranks.push_back(rank);
    }
    return ranks;
  }

  bool has_timeout() const {
    return std::ranges::any_of(
        scene_.ranks, [](const RankState& own) { return own.waits() && !own.call().lost_peer; });
  }

  /// The call that most ranks stand in, of those that wait for one of `ranks`.
  std::optional<Call> call_that_awaits(const Ranks& ranks) const {
    std::pair<Count, const OpenCall*> most{0, nullptr};
    for (std::size_t index = 0; index < scene_.open_calls.size(); ++index) {
      const OpenCall& open_call = scene_.open_calls[index];
      const auto is_listed = [&](Count rank) { return std::ranges::binary_search(ranks, rank); };
      if (std::ranges::any_of(ruling_.awaited[index], is_listed) &&
          open_call.count(Role::waits_here) > most.first)
        most = {open_call.count(Role::waits_here), &open_call};
    }
    return most.second != nullptr ? std::optional(most.second->call()) : std::nullopt;
  }

  std::optional<RuleResult> rank_failed() const {
    if (ruling_.failed.empty()) return std::nullopt;
    const bool all_failed = world_size() > 1 && std::ssize(ruling_.failed) == world_size();
    return RuleResult{Pattern::rank_failed, ruling_.failed, all_failed ? Ranks() : ruling_.failed};
  }

  /// The ranks outside the largest side, if that is more than half of the group.
  static Ranks minority_of(const std::vector<Ranks>& sides, Count members) {
    const Ranks& largest = *std::ranges::max_element(sides, {}, &Ranks::size);
    Ranks others;
    for (const Ranks& side : sides) {
      if (&side != &largest) others.insert(others.end(), side.begin(), side.end());
    }
    std::ranges::sort(others);
    return 2 * std::ssize(largest) > members ? others : Ranks();
  }

  static Ranks all_of_sides(const std::vector<Ranks>& sides) {
    Ranks all;
    for (const Ranks& side : sides) all.insert(all.end(), side.begin(), side.end());
    std::ranges::sort(all);
    return all;
  }

  std::optional<RuleResult> calls_differ() const {
    if (!ruling_.mismatch) return std::nullopt;
    const OpenCall& open_call = scene_.open_calls[*ruling_.mismatch];
    RuleResult result{Pattern::calls_differ, all_of_sides(ruling_.sides),
                      minority_of(ruling_.sides, std::ssize(open_call.members)), open_call.call()};
    if (open_call.is_numbered) return result;
    // A traceback names no group. The odd rank may be the only one that is right, and wait in a
    // smaller group for one of the many. That is ruled out only if its line passes no group.
    const auto is_in_default_group = [&](Count rank) {
      return scene_.ranks[rank].call().group == kDefaultGroup;
    };
    const Ranks& known = result.suspects.empty() ? result.involved : result.suspects;
    const bool is_shown = has_timeout() && std::ssize(result.involved) == world_size() &&
                          std::ranges::all_of(known, is_in_default_group);
    return is_shown ? std::optional(result) : std::nullopt;
  }

  /// Whichever of two ranks has the smaller buffer aborts, so that does not show which is wrong.
  std::optional<RuleResult> sizes_differ() const {
    if (!evidence_.sizes_differ) return std::nullopt;
    return RuleResult{.pattern = Pattern::sizes_differ, .remark = evidence_.sizes_differ};
  }

  /// A dump shows the calls behind a rank's oldest too, and those wait for their own peers.
  void add_idle_ranks_that_later_calls_lack(std::set<Count>& idle) const {
    const auto is_idle = [&](Count rank) {
      return rank < world_size() && scene_.ranks[rank].state == State::idle;
    };
    std::map<std::string_view, Count> latest_open;
    for (const RankState& own : scene_.ranks) {
      if (!own.waits()) continue;
      for (const Call& call : own.evidence->open) {
        if (call.peer && is_idle(*call.peer)) idle.insert(*call.peer);
        if (call.number && call.source == Call::Source::dump)
          latest_open[call.group] = std::max(latest_open[call.group], *call.number);
      }
    }
    for (const auto& [rank, own] : evidence_.ranks) {
      if (!own.has_dump || !is_idle(rank)) continue;
      for (const auto& [group, progress] : own.progress) {
        if (progress.finished < latest_open[group]) idle.insert(rank);
      }
    }
  }

  /// The idle ranks that some rank waits for, in a call that is known to include them.
  std::set<Count> awaited_idle_ranks() const {
    std::set<Count> idle;
    for (std::size_t index = 0; index < scene_.open_calls.size(); ++index) {
      const OpenCall& open_call = scene_.open_calls[index];
      if (!open_call.is_numbered) continue;
      const Count number = open_call.call().number.value_or(0);
      for (const Count rank : ruling_.awaited[index]) {
        const RankState& own = scene_.ranks[rank];
        // Where the group is presumed, the counts must bear that out.
        if (own.state == State::idle &&
            (open_call.is_named || own.evidence->has_dump ||
             own.evidence->progress.begin()->second.finished + 1 == number))
          idle.insert(rank);
      }
    }
    add_idle_ranks_that_later_calls_lack(idle);
    return idle;
  }

  /// The input shows that these ranks hold up the others, and wait for no one.
  std::optional<RuleResult> idle_or_behind() const {
    std::set<Count> ends = awaited_idle_ranks();
    const Ranks behind =
        ranks_where([](const RankState& own) { return own.state == State::behind; });
    if (ends.empty() && behind.empty()) return std::nullopt;
    const Ranks idle(ends.begin(), ends.end());
    // If most ranks never came, it may as well be the few that should not have called.
    const Count margin = scene_.count(State::silent) > 0 ? 1 : 0;
    if (!idle.empty() && std::ssize(idle) + margin > scene_.count(State::waiting))
      return RuleResult{Pattern::several_absent, idle, {}, call_that_awaits(idle)};
    ends.insert(behind.begin(), behind.end());
    const Ranks all(ends.begin(), ends.end());
    if (idle.empty())
      return RuleResult{Pattern::left_behind, all, all, scene_.ranks[behind.front()].call()};
    return RuleResult{Pattern::never_came, all, all,
                      behind.empty() ? call_that_awaits(idle) : std::nullopt};
  }

  /// The file in which a rank speaks of its wait, if it does and the file has all its lines.
  std::optional<Count> log_of(Count rank) const {
    if (rank < 0 || rank >= world_size() || !scene_.ranks[rank].waits()) return std::nullopt;
    const Call& call = scene_.ranks[rank].call();
    const bool is_own_word = call.source != Call::Source::unspecified && call.from.line > 0;
    return is_own_word && !evidence_.files_missing_lines.contains(call.from.file)
               ? std::optional(call.from.file)
               : std::nullopt;
  }

  /// Silence means something only where the rank's words would be in the input, had it spoken.
  bool is_silence_telling(Count rank) const {
    const RankEvidence* own = scene_.ranks[rank].evidence;
    if (own != nullptr && own->should_have_report) return false;
    // An odd number of ranks suggests that the last is missing too, as from an excerpt.
    const bool seems_whole = evidence_.world_size > 0 || world_size() % 2 == 0;
    if (seems_whole && log_of(rank - 1) && log_of(rank - 1) == log_of(rank + 1)) return true;
    return std::ranges::any_of(evidence_.nodes, [&](const Node& node) {
      if (rank < node.first || rank > node.last) return false;
      bool others_speak = false;
      for (Count other = node.first; other <= node.last; ++other)
        others_speak |= log_of(other).has_value();
      return others_speak;
    });
  }

  /// The ranks that the waits may end at. Unless a rank timed out, someone had left, and that was
  /// not a rank which its launcher stopped afterwards.
  Ranks possibly_absent() const {
    const bool peer_exited = !has_timeout();
    std::vector<bool> is_through(world_size(), !scene_.open_calls.empty());
    for (std::size_t index = 0; index < scene_.open_calls.size(); ++index) {
      for (const Count rank : ruling_.awaited[index]) is_through[rank] = false;
    }
    const bool knows_all_waits = std::ranges::all_of(scene_.ranks, [&](const RankState& own) {
      return !own.waits() || (own.open_call && scene_.open_calls[*own.open_call].has_all_members &&
                              (own.evidence->has_dump || !evidence_.has_other_groups));
    });
    return ranks_where([&](const RankState& own) {
      if (own.waits() || (knows_all_waits && is_through[&own - scene_.ranks.data()])) return false;
      return !peer_exited || own.evidence == nullptr || !own.evidence->was_stopped;
    });
  }

  bool anyone_waits() const { return std::ranges::any_of(scene_.ranks, &RankState::waits); }

  /// Every rank but one is waiting. Of two such ranks, either might only have lost its lines.
  std::optional<RuleResult> sole_rank_without_wait() const {
    const auto is_seen_to_wait = [](const RankState& own) {
      return own.waits() && own.call().source != Call::Source::unspecified;
    };
    if (std::ranges::none_of(scene_.ranks, is_seen_to_wait) || (ruling_.mismatch && has_timeout()))
      return std::nullopt;
    const Ranks absent = possibly_absent();
    if (absent.size() != 1) return std::nullopt;
    const RankState& own = scene_.ranks[absent.front()];
    if (own.state == State::silent && !is_silence_telling(absent.front())) return std::nullopt;
    if (std::ranges::any_of(scene_.open_calls, is_full)) return std::nullopt;
    return RuleResult{Pattern::never_came, absent, absent, call_that_awaits(absent)};
  }

  /// Whether all the members of a group stand in one collective, which waits for no one then.
  static bool is_full(const OpenCall& open_call) {
    return open_call.has_all_members && !open_call.call().peer &&
           open_call.count(Role::waits_here) == std::ssize(open_call.members);
  }

  std::optional<RuleResult> unknown_rank_failed() const {
    if (!evidence_.error_without_rank) return std::nullopt;
    return RuleResult{.pattern = Pattern::rank_failed, .remark = evidence_.error_without_rank};
  }

  /// The open calls that lie on a circle of waits, each for a rank that has not issued its call.
  std::vector<const OpenCall*> circle() const {
    std::set<std::pair<std::size_t, std::size_t>> waits;
    for (std::size_t index = 0; index < scene_.open_calls.size(); ++index) {
      if (!scene_.open_calls[index].is_named) continue;
      for (const auto& [rank, role, call] : scene_.open_calls[index].members) {
        const auto other = scene_.ranks[rank].open_call;
        if (role == Role::absent && other) waits.emplace(index, *other);
      }
    }
    std::vector<bool> is_waiting;
    for (std::size_t erased = 1; erased > 0;) {
      is_waiting.assign(scene_.open_calls.size(), false);
      std::vector<bool> is_awaited = is_waiting;
      for (const auto& [from, to] : waits) is_waiting[from] = is_awaited[to] = true;
      erased = std::erase_if(waits, [&](const auto& wait) {
        return !is_awaited[wait.first] || !is_waiting[wait.second];
      });
    }
    std::vector<const OpenCall*> open_calls;
    for (std::size_t index = 0; index < is_waiting.size(); ++index) {
      if (is_waiting[index]) open_calls.push_back(&scene_.open_calls[index]);
    }
    return open_calls;
  }

  /// A rank that skips a small group's call, and one that makes it too early, leave the same
  /// circle. So a minority is named only where all the groups have the same members.
  std::optional<RuleResult> deadlock() const {
    const std::vector<const OpenCall*> open_calls = circle();
    if (open_calls.empty()) return std::nullopt;
    std::vector<Ranks> sides;
    bool have_same_members = true;
    for (const OpenCall* open_call : open_calls) {
      sides.emplace_back();
      for (const OpenCall::Member& member : open_call->members) {
        if (member.role == Role::waits_here) sides.back().push_back(member.rank);
      }
      have_same_members &= open_call->has_all_members &&
                           std::ranges::equal(open_call->members, open_calls.front()->members, {},
                                              &OpenCall::Member::rank, &OpenCall::Member::rank);
    }
    const Count members = std::ssize(open_calls.front()->members);
    return RuleResult{Pattern::deadlock, all_of_sides(sides),
                      have_same_members ? minority_of(sides, members) : Ranks()};
  }

  RuleResult no_cause() const {
    if (!anyone_waits()) {
      // Dumps in which nothing is open say nothing about the ranks that left none.
      const bool has_dumps = std::ranges::any_of(
          evidence_.ranks, [](const auto& each) { return each.second.has_dump; });
      const bool has_failed =
          evidence_.shows_failure() || (has_dumps && scene_.count(State::silent) > 0);
      return {.pattern = has_failed ? Pattern::no_waits : Pattern::no_failure,
              .remark = evidence_.trouble};
    }
    const Ranks absent = possibly_absent();
    if (const auto full = std::ranges::find_if(scene_.open_calls, is_full);
        full != scene_.open_calls.end()) {
      Ranks members;
      for (const OpenCall::Member& member : full->members) members.push_back(member.rank);
      if (absent.empty() || scene_.open_calls.size() == 1)
        return {Pattern::same_collective, members, {}, full->call()};
    }
    if (absent.empty() || (ruling_.mismatch && has_timeout()))
      return {.pattern = Pattern::unclear_waits};
    return {Pattern::several_absent, absent, {}, call_that_awaits(absent)};
  }

  const Evidence& evidence_;
  const Scene& scene_;
  const Ruling& ruling_;
};

std::optional<FindingId> finding_of(Pattern pattern) {
  switch (pattern) {
    case Pattern::rank_failed: return FindingId::rank_error;
    case Pattern::calls_differ:
    case Pattern::sizes_differ:
    case Pattern::deadlock: return FindingId::collective_mismatch;
    case Pattern::never_came:
    case Pattern::left_behind: return FindingId::collective_timeout;
    default: return std::nullopt;
  }
}

}  // namespace

ExplainedAttempt conclude(Evidence evidence) {
  reconcile_dumps(evidence);
  const Scene scene = set_scene(evidence);
  const std::optional<Ruling> ruling = ask_referee(scene);
  RuleResult result =
      ruling ? Rules(evidence, scene, *ruling).apply() : RuleResult{Pattern::unclear_waits};
  ExplainedAttempt attempt{.pattern = result.pattern,
                           .finding = finding_of(result.pattern),
                           .suspects = rank_set(result.suspects),
                           .involved = rank_set(result.involved),
                           .call = std::move(result.call),
                           .remark = std::move(result.remark),
                           .script = evidence.script,
                           .world_size = std::ssize(scene.ranks),
                           .knows_world_size = evidence.world_size > 0};
  if (attempt.pattern == Pattern::no_failure) return attempt;
  for (Count rank = 0; rank < attempt.world_size; ++rank) {
    if (scene.ranks[rank].state == State::waiting) attempt.waiting.add(rank);
    if (scene.ranks[rank].state == State::silent) attempt.unobserved.add(rank);
  }
  attempt.rows =
      rank_rows_of(evidence, scene, ruling.value_or(Ruling()), result.suspects, attempt.call);
  if (attempt.remark) attempt.from = attempt.remark->from;
  for (const RankRow& row : attempt.rows) {
    if (attempt.from.file < 0) attempt.from = row.from;
    if (attempt.place.line == 0) attempt.place = row.place;
  }
  return attempt;
}

}  // namespace lockstep::explain
