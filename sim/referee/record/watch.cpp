#include "sim/referee/record/watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "sim/base/error.hpp"
#include "sim/base/json_writer.hpp"

namespace lockstep::referee {
namespace {

using Phase = RankState::Phase;

Failure failure_of(Count rank, const Record& record) {
  return {rank,
          record.place(),
          record.text("summary"),
          record.text("traceback"),
          record.text("limit"),
          record.flag("peer_left")};
}

std::string death_words(Count status) {
  if (status > 0) return fmt::format("exit status {}", status);
  if (status <= -NSIG) return "killed by a signal";
  return fmt::format("killed by signal {} ({})", -status, strsignal(static_cast<int>(-status)));
}

}  // namespace

void Watch::take(std::string_view message, int sender) {
  const Record record(message);
  const std::string kind = record.text("is");
  const Count process = record.number("pid");
  if (kind == "start") return start(record, sender);
  if (kind == "changes") {
    changed.emplace(record.text("path"), record.flag("whole_tree"));
    return;
  }
  if (kind == "reaped") return reap(record);
  if (const auto rank = rank_of(process)) return take_from(*rank, kind, record);
  if (process != spawner) return;
  if (kind == "error" && failures.empty()) failures.push_back(failure_of(0, record));
  if (kind == "error" || kind == "end") spawner.reset();
}

std::optional<Count> Watch::rank_of(Count process) const {
  const auto found = std::ranges::find(ranks, process, &RankState::process);
  if (found == ranks.end() || found->phase == Phase::unstarted) return std::nullopt;
  return found - ranks.begin();
}

void Watch::start(const Record& record, int sender) {
  const Count rank = record.number("rank");
  if (rank < 0 || rank >= std::ssize(ranks)) bad_input("the script starts a rank {}", rank);
  if (record.flag("adopted")) {
    if (!has_spawned) spawner = ranks[0].process;
    // The script has started its own ranks, or another set of them.
    if (!has_spawned || ranks[rank].phase == Phase::finished) std::ranges::fill(ranks, RankState());
    has_spawned = true;
  } else if (has_spawned) {
    return;
  }
  ranks[rank] = {.phase = Phase::running, .process = record.number("pid"), .outer_process = sender};
}

void Watch::reap(const Record& record) {
  const Count status = record.number("status");
  if (record.number("child") == spawner) spawner.reset();
  const auto rank = rank_of(record.number("child"));
  if (!rank || ranks[*rank].phase != Phase::running) return;
  if (status == 0) {
    ranks[*rank].phase = Phase::finished;
  } else if (groups.mismatch().contains(*rank)) {
    ranks[*rank].phase = Phase::failed;  // Gloo has aborted it.
  } else {
    fail({*rank, ranks[*rank].place, death_words(status)});
  }
}

void Watch::fail(Failure failure) {
  ranks[failure.rank].phase = Phase::failed;
  failures.push_back(std::move(failure));
}

void Watch::take_from(Count rank, const std::string& kind, const Record& record) {
  RankState& state = ranks[rank];
  if (kind == "fact") return take_fact(rank, record);
  if (kind == "saved") {
    if (keeps_weights_) saved_after.insert(state.steps);
    return;
  }
  // What a rank does after it has met the wrong collective is not the job's doing.
  if (state.phase != Phase::running || groups.mismatch().contains(rank)) return;
  if (kind == "error") return fail(failure_of(rank, record));
  if (record.number("line") > 0) state.place = record.place();
  state.waits_for.reset();
  state.waits_for_key.reset();

  if (kind == "issue") {
    if (record.flag("waits")) state.waits_for = record.number("number");
    groups.issue(rank, groups.index_of(rank, record.number("group")), Operation(record));
  } else if (kind == "wait") {
    state.waits_for = record.number("number");
  } else if (kind == "step") {
    take_step(rank, record);
  } else if (kind == "group") {
    groups.declare(rank, record.number("number"), record.text("name"), record.numbers("members"));
  } else if (kind == "store_wait") {
    state.waits_for_key = record.text("key");
  } else if (kind == "store_set") {
    stored_keys_.insert(record.text("key"));
  } else if (kind == "meets") {
    has_met = true;
  } else if (kind == "read_whole") {
    loaders_read.emplace(record.number("loader"), record.number("number"));
  } else if (kind == "halt" || kind == "end") {
    state.phase = kind == "halt" ? Phase::halted : Phase::finished;
  } else if (kind == "other_world_size") {
    fail({.rank = rank,
          .place = record.place(),
          .summary = fmt::format("{} asks for a world size of {}, where {} ranks were started",
                                 record.text("setting"), record.number("ranks"), ranks.size()),
          .limit = fmt::format("Give --world-size {}, or change that setting.",
                               record.number("ranks"))});
  }
}

void Watch::take_step(Count rank, const Record& record) {
  const Place& place = ranks[rank].place;
  for (const Value& entry : record.list("replicated")) {
    const std::vector<Count> pair = Record::numbers_of(&entry);
    if (pair.size() != 2) bad_input("rank {} reports weights without a hash", rank);
    const auto group = pair[0] < 0 ? std::nullopt : std::optional(groups.index_of(rank, pair[0]));
    replicas.see_weights(rank, record.number("optimizer"), group, pair[1], place);
  }
  if (const auto partners = record.maybe("partners")) {
    replicas.see_inputs(rank, groups.index_of(rank, *partners), record.number("inputs"),
                        record.number("batch"), place);
  }
  if (!record.flag("counts")) return;
  ++ranks[rank].steps;
  if (rank != 0 || !keeps_weights_) return;
  if (weights.empty()) weights.push_back(record.number("began"));
  weights.push_back(record.number("weights"));
}

void Watch::take_fact(Count rank, const Record& record) {
  const std::string name = record.text("name");
  const Value* value = record.find("value");
  if (name == "stand_in") {
    facts.stand_ins.insert(record.text("value"));
  } else if (name == "shares_weights") {
    replicas.excuse(record.number("value"));
  } else if (name == "replicas" || name == "partners") {
    (name == "replicas" ? facts.replicas : facts.partners)
        .insert(groups.members(groups.index_of(rank, record.number("value"))));
  } else if (value != nullptr) {
    facts.settings.emplace(name, value->as_text() ? *value->as_text() : to_json(*value));
  }
}

bool Watch::is_blocked(Count rank) const {
  const RankState& state = ranks[rank];
  if (state.phase != Phase::running) return false;
  if (state.waits_for) return groups.open(rank, *state.waits_for) != nullptr;
  // A PrefixStore puts its own name before a key.
  return state.waits_for_key && std::ranges::none_of(stored_keys_, [&](const std::string& key) {
           return key.ends_with(*state.waits_for_key) || state.waits_for_key->ends_with(key);
         });
}

bool Watch::is_at_rest() const {
  for (Count rank = 0; rank < std::ssize(ranks); ++rank) {
    const Phase phase = ranks[rank].phase;
    if (phase == Phase::unstarted) return false;
    if (phase == Phase::running && !is_blocked(rank) && !groups.mismatch().contains(rank))
      return false;
  }
  return !spawner || count(Phase::finished) < std::ssize(ranks);
}

Count Watch::count(Phase phase) const {
  return std::ranges::count(ranks, phase, &RankState::phase);
}

}  // namespace lockstep::referee
