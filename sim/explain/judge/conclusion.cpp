#include "sim/explain/judge/conclusion.hpp"

#include <algorithm>

#include "sim/explain/judge/standings.hpp"

namespace lockstep::explain {
namespace {

using Ranks = std::vector<Count>;

/// What one rule makes of a scene. The lists are ascending.
struct Reading {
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
  Reading read() const {
    for (const auto rule :
         {&Rules::own_error, &Rules::mismatch, &Rules::unequal_sizes, &Rules::shown_absent,
          &Rules::only_one_absent, &Rules::nameless_error, &Rules::deadlock}) {
      if (auto reading = (this->*rule)()) return std::move(*reading);
    }
    return no_cause();
  }

 private:
  using Role = Gathering::Role;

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
        scene_.ranks, [](const Position& own) { return own.waits() && !own.call().lost_peer; });
  }

  /// The call that most ranks stand in, of those that wait for one of `ranks`.
  std::optional<Call> call_that_awaits(const Ranks& ranks) const {
    std::pair<Count, const Gathering*> most{0, nullptr};
    for (std::size_t index = 0; index < scene_.gatherings.size(); ++index) {
      const Gathering& gathering = scene_.gatherings[index];
      const auto is_listed = [&](Count rank) { return std::ranges::binary_search(ranks, rank); };
      if (std::ranges::any_of(ruling_.awaited[index], is_listed) &&
          gathering.count(Role::stands) > most.first)
        most = {gathering.count(Role::stands), &gathering};
    }
    return most.second != nullptr ? std::optional(most.second->call()) : std::nullopt;
  }

  std::optional<Reading> own_error() const {
    if (ruling_.finding != FindingId::rank_error) return std::nullopt;
    const bool all_failed = world_size() > 1 && std::ssize(ruling_.failed) == world_size();
    return Reading{Pattern::rank_failed, ruling_.failed, all_failed ? Ranks() : ruling_.failed};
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

  std::optional<Reading> mismatch() const {
    if (!ruling_.mismatch) return std::nullopt;
    const Gathering& gathering = scene_.gatherings[*ruling_.mismatch];
    Reading reading{Pattern::calls_differ, all_of_sides(ruling_.sides),
                    minority_of(ruling_.sides, std::ssize(gathering.members)), gathering.call()};
    if (gathering.is_numbered) return reading;
    // A traceback names no group. The odd rank may be the only one that is right, and wait in a
    // smaller group for one of the many. That is ruled out only if its line passes no group.
    const auto is_in_default_group = [&](Count rank) {
      return scene_.ranks[rank].call().group == kDefaultGroup;
    };
    const Ranks& known = reading.suspects.empty() ? reading.involved : reading.suspects;
    const bool is_shown = has_timeout() && std::ssize(reading.involved) == world_size() &&
                          std::ranges::all_of(known, is_in_default_group);
    return is_shown ? std::optional(reading) : std::nullopt;
  }

  /// Whichever of two ranks has the smaller buffer aborts, so that does not show which is wrong.
  std::optional<Reading> unequal_sizes() const {
    if (!evidence_.sizes_differ) return std::nullopt;
    return Reading{.pattern = Pattern::sizes_differ, .remark = evidence_.sizes_differ};
  }

  /// A dump shows the calls behind a rank's oldest too, and those wait for their own peers.
  void add_idle_ranks_that_later_calls_lack(std::set<Count>& idle) const {
    const auto is_idle = [&](Count rank) {
      return rank < world_size() && scene_.ranks[rank].state == State::idle;
    };
    std::map<std::string_view, Count> latest_open;
    for (const Position& own : scene_.ranks) {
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
    for (std::size_t index = 0; index < scene_.gatherings.size(); ++index) {
      const Gathering& gathering = scene_.gatherings[index];
      if (!gathering.is_numbered) continue;
      const Count number = gathering.call().number.value_or(0);
      for (const Count rank : ruling_.awaited[index]) {
        const Position& own = scene_.ranks[rank];
        // Where the group is presumed, the counts must bear that out.
        if (own.state == State::idle &&
            (gathering.is_named || own.evidence->has_dump ||
             own.evidence->progress.begin()->second.finished + 1 == number))
          idle.insert(rank);
      }
    }
    add_idle_ranks_that_later_calls_lack(idle);
    return idle;
  }

  /// The input shows that these ranks hold up the others, and wait for no one.
  std::optional<Reading> shown_absent() const {
    std::set<Count> ends = awaited_idle_ranks();
    const Ranks behind =
        ranks_where([](const Position& own) { return own.state == State::behind; });
    if (ends.empty() && behind.empty()) return std::nullopt;
    const Ranks idle(ends.begin(), ends.end());
    // If most ranks never came, it may as well be the few that should not have called.
    const Count margin = scene_.count(State::silent) > 0 ? 1 : 0;
    if (!idle.empty() && std::ssize(idle) + margin > scene_.count(State::waiting))
      return Reading{Pattern::several_absent, idle, {}, call_that_awaits(idle)};
    ends.insert(behind.begin(), behind.end());
    const Ranks all(ends.begin(), ends.end());
    if (idle.empty())
      return Reading{Pattern::left_behind, all, all, scene_.ranks[behind.front()].call()};
    return Reading{Pattern::never_came, all, all,
                   behind.empty() ? call_that_awaits(idle) : std::nullopt};
  }

  /// The file in which a rank speaks of its wait, if it does and the file has all its lines.
  std::optional<Count> log_of(Count rank) const {
    if (rank < 0 || rank >= world_size() || !scene_.ranks[rank].waits()) return std::nullopt;
    const Call& call = scene_.ranks[rank].call();
    const bool is_own_word = call.source != Call::Source::hearsay && call.from.line > 0;
    return is_own_word && !evidence_.lossy_files.contains(call.from.file)
               ? std::optional(call.from.file)
               : std::nullopt;
  }

  /// Silence means something only where the rank's words would be in the input, had it spoken.
  bool is_silence_telling(Count rank) const {
    const RankEvidence* own = scene_.ranks[rank].evidence;
    if (own != nullptr && own->has_lost_words) return false;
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
    const bool has_left = !has_timeout();
    std::vector<bool> is_through(world_size(), !scene_.gatherings.empty());
    for (std::size_t index = 0; index < scene_.gatherings.size(); ++index) {
      for (const Count rank : ruling_.awaited[index]) is_through[rank] = false;
    }
    const bool knows_all_waits = std::ranges::all_of(scene_.ranks, [&](const Position& own) {
      return !own.waits() || (own.gathering && scene_.gatherings[*own.gathering].has_all_members &&
                              (own.evidence->has_dump || !evidence_.has_other_groups));
    });
    return ranks_where([&](const Position& own) {
      if (own.waits() || (knows_all_waits && is_through[&own - scene_.ranks.data()])) return false;
      return !has_left || own.evidence == nullptr || !own.evidence->was_stopped;
    });
  }

  bool anyone_waits() const { return std::ranges::any_of(scene_.ranks, &Position::waits); }

  /// Every rank but one is waiting. Of two such ranks, either might only have lost its lines.
  std::optional<Reading> only_one_absent() const {
    const auto is_seen_to_wait = [](const Position& own) {
      return own.waits() && own.call().source != Call::Source::hearsay;
    };
    if (std::ranges::none_of(scene_.ranks, is_seen_to_wait) || (ruling_.mismatch && has_timeout()))
      return std::nullopt;
    const Ranks absent = possibly_absent();
    if (absent.size() != 1) return std::nullopt;
    const Position& own = scene_.ranks[absent.front()];
    if (own.state == State::silent && !is_silence_telling(absent.front())) return std::nullopt;
    if (std::ranges::any_of(scene_.gatherings, is_full)) return std::nullopt;
    return Reading{Pattern::never_came, absent, absent, call_that_awaits(absent)};
  }

  /// Whether all the members of a group stand in one collective, which waits for no one then.
  static bool is_full(const Gathering& gathering) {
    return gathering.has_all_members && !gathering.call().peer &&
           gathering.count(Role::stands) == std::ssize(gathering.members);
  }

  std::optional<Reading> nameless_error() const {
    if (!evidence_.nameless_error) return std::nullopt;
    return Reading{.pattern = Pattern::rank_failed, .remark = evidence_.nameless_error};
  }

  /// The gatherings that lie on a circle of waits, each for a rank that has not issued its call.
  std::vector<const Gathering*> circle() const {
    std::set<std::pair<std::size_t, std::size_t>> waits;
    for (std::size_t index = 0; index < scene_.gatherings.size(); ++index) {
      if (!scene_.gatherings[index].is_named) continue;
      for (const auto& [rank, role, call] : scene_.gatherings[index].members) {
        const auto other = scene_.ranks[rank].gathering;
        if (role == Role::absent && other) waits.emplace(index, *other);
      }
    }
    std::vector<bool> is_waiting;
    for (std::size_t erased = 1; erased > 0;) {
      is_waiting.assign(scene_.gatherings.size(), false);
      std::vector<bool> is_awaited = is_waiting;
      for (const auto& [from, to] : waits) is_waiting[from] = is_awaited[to] = true;
      erased = std::erase_if(waits, [&](const auto& wait) {
        return !is_awaited[wait.first] || !is_waiting[wait.second];
      });
    }
    std::vector<const Gathering*> gatherings;
    for (std::size_t index = 0; index < is_waiting.size(); ++index) {
      if (is_waiting[index]) gatherings.push_back(&scene_.gatherings[index]);
    }
    return gatherings;
  }

  /// A rank that skips a small group's call, and one that makes it too early, leave the same
  /// circle. So a minority is named only where all the groups have the same members.
  std::optional<Reading> deadlock() const {
    const std::vector<const Gathering*> gatherings = circle();
    if (gatherings.empty()) return std::nullopt;
    std::vector<Ranks> sides;
    bool have_same_members = true;
    for (const Gathering* gathering : gatherings) {
      sides.emplace_back();
      for (const Gathering::Member& member : gathering->members) {
        if (member.role == Role::stands) sides.back().push_back(member.rank);
      }
      have_same_members &= gathering->has_all_members &&
                           std::ranges::equal(gathering->members, gatherings.front()->members, {},
                                              &Gathering::Member::rank, &Gathering::Member::rank);
    }
    const Count members = std::ssize(gatherings.front()->members);
    return Reading{Pattern::deadlock, all_of_sides(sides),
                   have_same_members ? minority_of(sides, members) : Ranks()};
  }

  Reading no_cause() const {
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
    if (const auto full = std::ranges::find_if(scene_.gatherings, is_full);
        full != scene_.gatherings.end()) {
      Ranks members;
      for (const Gathering::Member& member : full->members) members.push_back(member.rank);
      if (absent.empty() || scene_.gatherings.size() == 1)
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
  const Scene scene = set_scene(evidence);
  const std::optional<Ruling> ruling = ask_referee(scene);
  Reading reading =
      ruling ? Rules(evidence, scene, *ruling).read() : Reading{Pattern::unclear_waits};
  ExplainedAttempt attempt{.pattern = reading.pattern,
                           .finding = finding_of(reading.pattern),
                           .suspects = rank_set(reading.suspects),
                           .involved = rank_set(reading.involved),
                           .call = std::move(reading.call),
                           .remark = std::move(reading.remark),
                           .script = evidence.script,
                           .world_size = std::ssize(scene.ranks),
                           .knows_world_size = evidence.world_size > 0};
  if (attempt.pattern == Pattern::no_failure) return attempt;
  for (Count rank = 0; rank < attempt.world_size; ++rank) {
    if (scene.ranks[rank].state == State::waiting) attempt.waiting.add(rank);
    if (scene.ranks[rank].state == State::silent) attempt.unobserved.add(rank);
  }
  attempt.standings =
      standings_of(evidence, scene, ruling.value_or(Ruling()), reading.suspects, attempt.call);
  return attempt;
}

}  // namespace lockstep::explain
