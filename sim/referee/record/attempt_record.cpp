#include "sim/referee/record/attempt_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "sim/base/error.hpp"
#include "sim/referee/record/read_event.hpp"

namespace lockstep::referee {
namespace {

using Phase = RankRecord::Phase;

constexpr std::size_t kMostSamples = std::size_t{1} << 24;
constexpr std::size_t kMostTransfers = 4096;

template <class... Handlers>
struct Overloaded : Handlers... {
  using Handlers::operator()...;
};
template <class... Handlers>
Overloaded(Handlers...) -> Overloaded<Handlers...>;

std::string death_words(Count status) {
  if (status > 0) return fmt::format("exit status {}", status);
  if (status <= -NSIG) return "killed by a signal";
  return fmt::format("killed by signal {} ({})", -status, strsignal(static_cast<int>(-status)));
}

}  // namespace

void AttemptRecord::take(std::string_view message_of_probe, int sender) {
  const Fields message(message_of_probe);
  const Count process = message.number("pid");
  Event event = read_event(message);
  // These may come from any process, such as a loader's worker.
  if (const auto* started = std::get_if<Started>(&event)) return start(*started, process, sender);
  if (const auto* reaped = std::get_if<Reaped>(&event)) return reap(*reaped);
  if (const auto* use = std::get_if<FileUse>(&event)) return use_file(*use, process == spawner);
  if (const auto* struck = std::get_if<Struck>(&event)) {
    require_ranks({struck->rank});
    return take(struck->rank, *struck);
  }
  if (const auto rank = rank_of(process)) return take(*rank, std::move(event));
  if (process != spawner) return;
  const auto* failure = std::get_if<Failure>(&event);
  if (failure != nullptr && failures.empty()) failures.push_back(*failure);
  if (failure != nullptr || std::holds_alternative<Ended>(event)) spawner.reset();
}

void AttemptRecord::take(Count rank, Event event) {
  RankRecord& own = ranks[rank];
  const bool goes_on = std::holds_alternative<Sign>(event) && own.phase == Phase::halted;
  if (std::holds_alternative<Started>(event)) own.phase = Phase::running;
  // What a rank does after it has met the wrong collective is not the job's doing.
  if ((own.phase != Phase::running && !goes_on) || groups.mismatch().contains(rank)) return;
  std::visit(
      Overloaded{
          [&](const Ended& ended) {
            go_on(rank, {});
            own.phase = Phase::finished;
            own.forwards = ended.forwards;
          },
          [&](Failure&& failure) {
            failure.rank = rank;
            fail(std::move(failure));
          },
          [&](const GroupMade& made) { groups.declare(rank, made); },
          [&](UsesGpu&& use) { own.gpus.emplace_back(groups.index_of(rank, use.group), use); },
          [&](GuardedCall&& call) { own.guarded_calls.push_back(std::move(call)); },
          [&](Linked&& linked) {
            require_ranks(linked.ranks);
            facts.links[linked.by].insert(std::move(linked.ranks));
          },
          [&](WeightsReduced&& reduced) {
            require_ranks(reduced.holders);
            set_of(rank, reduced.number).holders = std::move(reduced.holders);
          },
          [&](const WeightsReached& reached) { set_of(rank, reached.number).reach = reached.how; },
          [&](Snapshot&& snapshot) {
            for (const SetSum& each : snapshot.sums) set_of(rank, each.set);
            own.snapshots.push_back(std::move(snapshot));
          },
          [&](FileUse&& use) {
            use.rank = rank;
            use_file(use, false);
          },
          [&](CouldStrike&& chance) { own.could_strike.push_back(std::move(chance)); },
          [&](Struck&& struck) { own.struck = std::move(struck.place); },
          [&](LineRun&& line) { own.lines.push_back(std::move(line)); },
          [&](Setting&& setting) { facts.settings.emplace(setting.name, setting.value); },
          [&](const BatchLimit& limit) {
            facts.batch_limit = facts.batch_limit.value_or(limit.batches);
          },
          [&](StoodIn&& stood_in) { facts.stand_ins.insert(std::move(stood_in.what)); },
          [&](Resized&& one) {
            facts.resized[one.what].insert(one.sizes.begin(), one.sizes.end());
          },
          [&](const ReadWhole& read) { ++loaders_read[read.loader]; },
          [](const Started&) {},
          [](const Reaped&) {},
          [&](Operation&& operation) { add(rank, std::move(operation)); },
          [&](const Waits& waits) { add(rank, waits); },
          [&](const StoreUse& use) { add(rank, use); },
          [&](const Stepped& step) { add(rank, step); },
          [&](Sign sign) { add(rank, sign); },
          [&](const AsksShape& asked) { add(rank, asked); },
          [&](const WeightsDeclared& declared) { add(rank, declared); },
          [&](const LastWeights& last) { add(rank, last); },
      },
      std::move(event));
}

void AttemptRecord::require_ranks(const std::vector<Count>& list) const {
  for (const Count rank : list) {
    if (rank < 0 || rank >= world_size()) bad_input("the script reports a rank {}", rank);
  }
}

std::optional<Count> AttemptRecord::rank_of(Count process) const {
  const auto found = std::ranges::find(ranks, process, &RankRecord::process);
  if (found == ranks.end() || found->phase == Phase::unstarted) return std::nullopt;
  return found - ranks.begin();
}

WeightSet& AttemptRecord::set_of(Count rank, Count number) {
  if (number < 0 || number >= std::ssize(ranks[rank].weights))
    bad_input("rank {} reports weights that it has not declared", rank);
  return ranks[rank].weights[number];
}

void AttemptRecord::start(const Started& started, Count process, int sender) {
  require_ranks({started.rank});
  if (started.is_adopted) {
    if (!has_spawned) spawner = ranks[0].process;
    const bool is_next_set = has_spawned && ranks[started.rank].phase == Phase::finished;
    if (is_next_set) earlier_ranks.push_back(ranks);
    if (!has_spawned || is_next_set) std::ranges::fill(ranks, RankRecord());
    has_spawned = true;
  } else if (has_spawned) {
    return;
  }
  ranks[started.rank] = {.phase = Phase::running, .process = process, .outer_process = sender};
}

void AttemptRecord::reap(const Reaped& reaped) {
  if (reaped.child == spawner) spawner.reset();
  const auto rank = rank_of(reaped.child);
  if (!rank || ranks[*rank].phase != Phase::running) return;
  if (reaped.status == 0) {
    ranks[*rank].phase = Phase::finished;
  } else if (groups.mismatch().contains(*rank)) {
    ranks[*rank].phase = Phase::failed;  // Gloo has aborted it.
  } else {
    fail({.rank = *rank,
          .place = ranks[*rank].place,
          .summary = death_words(reaped.status),
          .status = reaped.status});
  }
}

void AttemptRecord::use_file(const FileUse& use, bool is_by_spawner) {
  using Action = FileUse::Action;
  require_ranks({use.rank});
  if (use.action != Action::read && use.action < Action::find) {
    const bool is_whole_tree = use.action == Action::rename || use.action == Action::remove;
    changed.emplace(use.path, is_whole_tree);
    if (!use.to.empty()) changed.emplace(use.to, is_whole_tree);
  }
  // The process that starts the ranks acts before all of them, or after.
  if (!is_by_spawner) files.use_file(use, ranks[use.rank].steps());
}

void AttemptRecord::fail(Failure failure) {
  ranks[failure.rank].phase = Phase::failed;
  failures.push_back(std::move(failure));
}

void AttemptRecord::go_on(Count rank, const Place& place) {
  RankRecord& own = ranks[rank];
  if (place.line > 0) own.place = place;
  own.waits_for.reset();
  own.waits_for_key.reset();
}

void AttemptRecord::add(Count rank, Operation&& operation) {
  RankRecord& own = ranks[rank];
  go_on(rank, operation.place);
  ++own.issued;
  own.has_reduced_gradients |= operation.meaning == 0;
  if (operation.blocks) own.waits_for = operation.number;
  const std::size_t group = groups.index_of(rank, operation.group);
  if (operation.peer && *operation.peer != -1 &&
      (operation.peer == rank || std::ranges::count(groups.members(group), *operation.peer) == 0))
    bad_input("rank {} reports a peer outside its group", rank);
  if (operation.peer && groups.is_nccl(group) && own.nccl_transfers.size() < kMostTransfers)
    own.nccl_transfers.emplace_back(group, operation);
  files.issue(rank, group, groups.members(group), operation);
  groups.issue(rank, std::move(operation));
}

void AttemptRecord::add(Count rank, const Waits& waits) {
  go_on(rank, waits.place);
  files.wait(rank, waits.number);
  if (waits.blocks) ranks[rank].waits_for = waits.number;
}

void AttemptRecord::add(Count rank, const StoreUse& use) {
  go_on(rank, use.place);
  files.use_store(rank, use);
  if (use.kind == StoreUse::Kind::waits) ranks[rank].waits_for_key = use.key;
  if (use.kind == StoreUse::Kind::sets) stored_keys_.insert(use.key);
}

void AttemptRecord::add(Count rank, const Stepped& step) {
  RankRecord& own = ranks[rank];
  go_on(rank, step.place);
  own.step_place = own.place;
  if (step.is_of_job || own.step_records.empty()) own.step_records.emplace_back();
  StepRecord& latest = own.step_records.back();
  latest.counts = step.counts;
  latest.rates.insert(latest.rates.end(), step.rates.begin(), step.rates.end());
  latest.reduced_gradients |= std::exchange(own.has_reduced_gradients, false);
  if (step.inputs && !latest.inputs)
    std::tie(latest.inputs, latest.batch) = std::pair(step.inputs, step.batch);
  require_ranks(step.partners);
  if (!step.partners.empty()) own.partners = step.partners;
  nears_end_of_pass = step.nears_end_of_pass;

  has_all_weights &= (samples_ += step.after.size()) < kMostSamples;
  if (!has_all_weights) return;
  for (const auto& [set, sum] : step.before) {
    auto& samples = set_of(rank, set).samples;
    (samples.empty() ? set_of(rank, set).first : samples.back().settled) = sum;
  }
  for (const auto& [set, sum] : step.after)
    set_of(rank, set).samples.push_back({own.steps() - 1, sum, sum, step.is_finite});
}

void AttemptRecord::add(Count rank, Sign sign) {
  RankRecord& own = ranks[rank];
  facts.signs.insert(sign);
  if (sign == Sign::joins) own.joins.push_back(own.steps());
  if (sign == Sign::drained) own.is_drained = true;
  if (sign == Sign::routes) own.routes = true;
  if (sign == Sign::goes_on) own.phase = Phase::running;
  if (sign == Sign::halt || sign == Sign::drained) {
    go_on(rank, {});
    own.phase = Phase::halted;
  }
  if (sign != Sign::is_launcher) return;
  fail({.rank = rank,
        .summary = "The script is a launcher",
        .limit = "Put `python` before it, as on the cluster"});
}

void AttemptRecord::add(Count rank, const AsksShape& asked) {
  asks_shape = asked;
  fail({.rank = rank,
        .place = asked.place,
        .summary = fmt::format("{} asks for a world size of {}, where {} ranks were started",
                               asked.setting, asked.ranks, ranks.size()),
        .limit = fmt::format("Give --world-size {}, or change that setting.", asked.ranks)});
}

void AttemptRecord::add(Count rank, const WeightsDeclared& declared) {
  require_ranks(declared.holders);
  if (declared.number != std::ssize(ranks[rank].weights))
    bad_input("rank {} declares its weights out of order", rank);
  ranks[rank].weights.push_back({declared});
}

void AttemptRecord::add(Count rank, const LastWeights& last) {
  for (const auto& [number, sum] : last.sums) {
    WeightSet& set = set_of(rank, number);
    set.last = sum;
    if (!set.samples.empty() && has_all_weights) set.samples.back().settled = sum;
  }
}

bool AttemptRecord::is_blocked(Count rank) const {
  const RankRecord& own = ranks[rank];
  if (own.phase != Phase::running) return false;
  if (own.waits_for) return groups.open(rank, *own.waits_for) != nullptr;
  // A PrefixStore puts its own name before a key.
  return own.waits_for_key && std::ranges::none_of(stored_keys_, [&](const std::string& key) {
           return key.ends_with(*own.waits_for_key) || own.waits_for_key->ends_with(key);
         });
}

bool AttemptRecord::is_at_rest() const {
  for (Count rank = 0; rank < world_size(); ++rank) {
    const Phase phase = ranks[rank].phase;
    if (phase == Phase::unstarted) return false;
    if (phase == Phase::running && !is_blocked(rank) && !groups.mismatch().contains(rank))
      return false;
  }
  return !spawner || count(Phase::finished) < world_size();
}

const Failure* AttemptRecord::first_own_failure() const {
  const auto own = std::ranges::find(failures, false, &Failure::peer_left);
  return own == failures.end() ? nullptr : &*own;
}

Count AttemptRecord::count(Phase phase) const {
  return std::ranges::count(ranks, phase, &RankRecord::phase);
}

Count AttemptRecord::most_steps() const {
  return std::ranges::max_element(ranks, {}, &RankRecord::steps)->steps();
}

bool AttemptRecord::was_stopped() const {
  return facts.signs.contains(Sign::halt) || facts.signs.contains(Sign::stopped_early);
}

}  // namespace lockstep::referee
