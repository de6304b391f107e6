#include "sim/explain/logs/log_attempt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "sim/explain/logs/error_kinds.hpp"

namespace lockstep::explain {
namespace {

constexpr std::size_t kMostCallsOfRank = 16;
constexpr std::size_t kMostLabels = 1 << 16;

/// The watchdog describes one call on several lines, each with a part of what is known.
void add_call(std::vector<Call>& calls, const Call& call) {
  const auto known = std::ranges::find_if(calls, [&](const Call& each) {
    return each.source == call.source && each.number == call.number &&
           (each.group.empty() || call.group.empty() || each.group == call.group);
  });
  if (known == calls.end()) {
    if (calls.size() < kMostCallsOfRank) calls.push_back(call);
    return;
  }
  if (known->group.empty()) known->group = call.group;
  if (known->kind.empty()) known->kind = call.kind;
  if (!known->group_rank) known->group_rank = call.group_rank;
  if (!known->elements) known->elements = call.elements;
  known->group_size = std::max(known->group_size, call.group_size);
  known->waited_ms = std::max(known->waited_ms, call.waited_ms);
  known->lost_peer &= call.lost_peer;
}

/// Puts first the call that the rank stands in: the earliest, of those that are best described.
void put_oldest_first(std::vector<Call>& calls) {
  std::ranges::stable_sort(calls, std::greater(), [](const Call& call) {
    // A line that was cut before its number tells only that the rank waited.
    return call.source == Call::Source::watchdog && !call.number ? Call::Source::unspecified
                                                                 : call.source;
  });
  for (Call& call : calls) {
    Call& first = calls.front();
    if (call.source == first.source && call.group == first.group && call.number &&
        call.number < first.number)
      std::swap(call, first);
  }
}

/// The error of a process that was killed, unless by a signal that a watchdog or a launcher sends.
std::optional<RankError> death_by(Count status) {
  constexpr auto kSignals = std::to_array<std::pair<int, std::string_view>>({{SIGKILL, "SIGKILL"},
                                                                             {SIGSEGV, "SIGSEGV"},
                                                                             {SIGBUS, "SIGBUS"},
                                                                             {SIGILL, "SIGILL"},
                                                                             {SIGFPE, "SIGFPE"}});
  for (const auto& [signal, name] : kSignals) {
    if (status != -signal) continue;
    const std::string_view hint = signal == SIGKILL ? ", as when its node runs out of memory" : "";
    return RankError{RankError::Cause::signal, std::string(name),
                     fmt::format("killed by {}{}", name, hint)};
  }
  return std::nullopt;
}

/// The rank that makes a first report of a failure with this clue, if one does.
std::optional<Count> reporter_of(const Clue& clue) {
  if (std::holds_alternative<Raised>(clue.statement)) return clue.speaker.rank;
  const auto* waited = std::get_if<Waited>(&clue.statement);
  if (waited == nullptr || !waited->is_first_report) return std::nullopt;
  return clue.speaker.rank ? clue.speaker.rank : waited->call.group_rank;
}

}  // namespace

void LogAttempt::add(const Clue& clue) {
  if (clue.speaker.rank) see_rank(*clue.speaker.rank, clue.speaker);
  std::visit([&](const auto& statement) { note(clue, statement); }, clue.statement);
  if (const auto rank = reporter_of(clue)) reported_.insert(*rank);
  has_ended_ |= ends_attempt(clue);
}

bool LogAttempt::is_repeated_by(const Clue& clue) const {
  if (const auto* failed = std::get_if<FailedFirst>(&clue.statement))
    return launchers_.has_failed(clue.speaker, *failed);
  const auto rank = reporter_of(clue);
  return rank && reported_.contains(*rank);
}

void LogAttempt::see_rank(Count rank, const Speaker& speaker) {
  evidence_.least_world_size = std::max(evidence_.least_world_size, rank + 1);
  if (!speaker.task) return;
  Count& known = rank_of_task_.try_emplace(*speaker.task, rank).first->second;
  if (known != rank) known = -1;
}

void LogAttempt::see_trouble(std::string text, Citation from) {
  if (!evidence_.trouble) evidence_.trouble = {std::move(text), from};
}

void LogAttempt::note(const Clue& clue, const Waited& waited) {
  Call call = waited.call;
  call.from = clue.from;
  // A rank sends the signal to dump after an error too.
  if (!call.lost_peer && call.source != Call::Source::unspecified && !first_timeout_)
    first_timeout_ = clue.from;
  if (!call.group.empty() && evidence_.groups.size() < kMostLabels)
    evidence_.groups.try_emplace(call.group, ProcessGroup{.title = waited.group_title});
  evidence_.least_world_size = std::max(evidence_.least_world_size, call.group_size);
  const bool is_default = call.group == kDefaultGroup;
  const auto rank = is_default && call.group_rank ? call.group_rank : clue.speaker.rank;
  evidence_.has_other_groups |=
      (!call.group.empty() && !is_default) || (rank && call.group_rank && rank != call.group_rank);
  if (rank) {
    see_rank(*rank, clue.speaker);
    RankEvidence& own = evidence_.ranks[*rank];
    // A rank that goes on to wait for others has caught its error.
    if (waited.is_first_report) own.error.reset();
    return add_call(own.open, call);
  }
  see_trouble("a rank that the line does not identify waited for others", clue.from);
  if (!call.group_rank) {
    has_wait_without_rank_ = true;
  } else if (call.group.empty()) {
    std::vector<Call>& calls = by_group_rank_[*call.group_rank];
    // Only ranks of different groups can have the same number.
    evidence_.has_other_groups |=
        waited.is_first_report && !calls.empty() && reported_.contains(*call.group_rank) &&
        !evidence_.ranks.contains(*call.group_rank) &&
        (calls[0].number != call.number || calls[0].waited_ms != call.waited_ms);
    add_call(calls, call);
    if (clue.speaker.task) see_rank(*call.group_rank, clue.speaker);
  }
}

void LogAttempt::note(const Clue& clue, const Counted& counted) {
  RankEvidence& own = evidence_.ranks[*clue.speaker.rank];
  speakers_.insert(*clue.speaker.rank);
  const Count finished = std::max<Count>(counted.completed, 0);  // PyTorch starts them at -1.
  own.progress[std::string(kDefaultGroup)].finished = finished;
  own.from = clue.from;
  if (counted.enqueued <= finished) return;
  add_call(own.open, {.source = Call::Source::counts,
                      .group = std::string(kDefaultGroup),
                      .number = finished + 1,
                      .from = clue.from});
}

void LogAttempt::note(const Clue& clue, const CalledFrom& called) {
  if (!clue.speaker.rank) return;
  std::vector<Call>& calls = evidence_.ranks[*clue.speaker.rank].open;
  const auto call = std::ranges::find_if(calls, [](const Call& each) {
    return each.source == Call::Source::watchdog && each.place.line == 0;
  });
  if (call != calls.end()) call->place = called.place;
}

void LogAttempt::note(const Clue& clue, const Raised& raised) {
  RankError error{.name = std::string(type_of_error(raised.summary)),
                  .summary = raised.summary,
                  .place = raised.place,
                  .from = clue.from,
                  .is_late = is_after_timeout(clue.from)};
  if (!clue.speaker.rank) {
    // After its launcher's report comes the launcher's own traceback.
    if (errors_without_rank_.size() < kMostLabels && !has_ended_)
      errors_without_rank_[clue.speaker.label] = {clue.speaker, std::move(error)};
    return;
  }
  RankEvidence& own = evidence_.ranks[*clue.speaker.rank];
  const bool has_given_up = std::ranges::any_of(own.open, [](const Call& call) {
    return call.source >= Call::Source::stack || call.lost_peer;
  });
  // A traceback says more than the watchdog's one line about the same error.
  if (!has_given_up && (!own.error || error.place.line > 0)) own.error = std::move(error);
}

void LogAttempt::note(const Clue& clue, const WasMissed& /*missed*/) {
  RankEvidence& own = evidence_.ranks[*clue.speaker.rank];
  own.was_missed = true;
  own.from = clue.from;
}

void LogAttempt::note(const Clue& clue, const Spoke& spoke) {
  if (!clue.speaker.rank) return;
  speakers_.insert(*clue.speaker.rank);
  if (!spoke.reports_failure) return;
  evidence_.ranks[*clue.speaker.rank].should_have_report = true;
  see_trouble(fmt::format("rank {} began to report an error", *clue.speaker.rank), clue.from);
}

void LogAttempt::note(const Clue& clue, const TaskEnded& ended) {
  if (ended.has_reported) reporting_tasks_.insert(ended.task);
  // Once one task has failed, Slurm may kill the others.
  if (has_ended_ || !task_deaths_.empty()) return;
  task_deaths_[ended.task] = {.cause = RankError::Cause::slurm,
                              .name = ended.how,
                              .summary = ended.was_killed ? "Slurm reports: " + ended.how : "",
                              .from = clue.from,
                              .is_late = is_after_timeout(clue.from)};
}

void LogAttempt::note(const Clue& /*clue*/, const HasRanks& ranks) {
  Count& size = ranks.is_whole_job ? evidence_.world_size : evidence_.least_world_size;
  size = std::max(size, ranks.count);
}

void LogAttempt::note(const Clue& /*clue*/, const Node& node) {
  if (evidence_.nodes.size() < kMostLabels) evidence_.nodes.insert(node);
}

void LogAttempt::note(const Clue& /*clue*/, const RunsScript& script) {
  if (evidence_.script.empty()) evidence_.script = script.path;
}

void LogAttempt::note(const Clue& clue, const Happened& happened) {
  if (happened.event == JobEvent::starts) return;
  if (happened.event == JobEvent::drops_lines) {
    evidence_.files_missing_lines.insert(file_);
    return;
  }
  if (happened.event == JobEvent::sizes_differ && !evidence_.sizes_differ)
    evidence_.sizes_differ = {happened.text, clue.from};
  if (happened.event == JobEvent::cancelled && !cancellation_) cancellation_ = clue.from;
  evidence_.has_other_groups |= happened.event == JobEvent::other_groups;
  see_trouble(happened.text, clue.from);
}

/// `[Rank N]` is the global rank only while nothing shows a second group.
void LogAttempt::place_calls_without_prefix() {
  const Count ranks = std::max(evidence_.ranks_shown(),
                               by_group_rank_.empty() ? 0 : by_group_rank_.rbegin()->first + 1);
  const auto see_group_sizes = [&](const std::vector<Call>& calls) {
    for (const Call& call : calls)
      evidence_.has_other_groups |= call.group_size > 0 && call.group_size < ranks;
  };
  for (const auto& [rank, calls] : by_group_rank_) see_group_sizes(calls);
  for (const auto& [rank, own] : evidence_.ranks) see_group_sizes(own.open);
  if (evidence_.has_other_groups) {
    has_wait_without_rank_ |= !by_group_rank_.empty() && evidence_.ranks.empty();
    return;
  }
  for (const auto& [rank, calls] : by_group_rank_) {
    see_rank(rank, {});
    for (const Call& call : calls) add_call(evidence_.ranks[rank].open, call);
  }
}

void LogAttempt::record_error(Count rank, RankError error) {
  see_rank(rank, {});
  RankEvidence& own = evidence_.ranks[rank];
  if (!own.error && own.open.empty()) own.error = std::move(error);
}

void LogAttempt::apply_exit(const Exit& exit) {
  const std::string who = exit.rank ? fmt::format("rank {}", *exit.rank)
                                    : fmt::format("local rank {} of a node", exit.local_rank);
  see_trouble(fmt::format("{} ended with status {}", who, exit.status), exit.from);
  const bool was_stopped = exit.was_stopped || (cancellation_ && *cancellation_ < exit.from);
  if (exit.rank) {
    RankEvidence& own = evidence_.ranks[*exit.rank];
    own.was_stopped |= was_stopped || exit.status == -SIGTERM;
    own.should_have_report |= exit.status == -SIGABRT || (exit.status > 0 && !was_stopped);
  }
  if (was_stopped || (!exit.is_first && first_timeout_)) return;

  std::optional<RankError> error = death_by(exit.status);
  if (error) {
    error->from = exit.from;
    error->is_late = is_after_timeout(exit.from);
  }
  if (exit.is_first && exit.status > 0 && !has_wait_without_rank_) {
    for (const auto& [label, unplaced] : errors_without_rank_) {
      const bool is_its_own =
          label.starts_with(exit.label) &&
          unplaced.speaker.local_rank.value_or(exit.local_rank) == exit.local_rank;
      if (is_its_own && (!error || error->from < unplaced.error.from)) error = unplaced.error;
    }
  }
  if (!error) return;
  if (exit.rank) return record_error(*exit.rank, std::move(*error));
  if (!evidence_.error_without_rank && !error->is_late)
    evidence_.error_without_rank = {fmt::format("{}: {}", who, error->summary), error->from};
}

/// Slurm's task is the rank only if each task runs one rank, which the labels of the lines show.
void LogAttempt::apply_tasks() {
  const bool are_ranks =
      rank_of_task_.size() >= 2 && std::ranges::all_of(rank_of_task_, [](const auto& each) {
        return each.first == each.second;
      });
  if (!are_ranks) return;
  for (const Count task : reporting_tasks_) evidence_.ranks[task].should_have_report = true;
  for (const auto& [task, death] : task_deaths_) {
    if (!death.summary.empty()) record_error(task, death);
    for (const auto& [label, unplaced] : errors_without_rank_) {
      if (unplaced.speaker.task == task) record_error(task, unplaced.error);
    }
  }
}

/// Lines are missing if a wait has no rank, if a rank is known to have timed out and its call is
/// not here, or if the file tells less about some ranks' calls than about others'.
bool LogAttempt::has_lost_lines() const {
  std::set<bool> stacks_name_call;
  std::set<bool> watchdogs_name_group;
  for (const auto& [rank, own] : evidence_.ranks) {
    if (own.open.empty()) continue;
    const Call& call = own.open.front();
    if (call.source == Call::Source::stack) {
      stacks_name_call.insert(!call.kind.empty());
    } else if (call.source == Call::Source::watchdog) {
      if (call.waited_ms == 0 && call.kind.empty()) return true;
      watchdogs_name_group.insert(!call.group.empty());
    } else if (speakers_.contains(rank) &&
               std::ranges::count(own.open, Call::Source::unspecified, &Call::source) > 0) {
      return true;
    }
  }
  return has_wait_without_rank_ || stacks_name_call.size() > 1 || watchdogs_name_group.size() > 1;
}

Evidence LogAttempt::finish() && {
  place_calls_without_prefix();
  const Count ranks_seen = evidence_.least_world_size;
  for (const Exit& exit : launchers_.exits(ranks_seen)) apply_exit(exit);
  apply_tasks();
  evidence_.nodes.merge(launchers_.nodes(ranks_seen));
  for (const Node& node : evidence_.nodes) see_rank(node.last, {});
  // A traceback that names no rank may have been caught, so it is trouble and not a cause.
  for (const auto& [label, unplaced] : errors_without_rank_)
    see_trouble(unplaced.error.summary, unplaced.error.from);
  for (auto& [rank, own] : evidence_.ranks) put_oldest_first(own.open);
  if (has_lost_lines()) evidence_.files_missing_lines.insert(file_);
  return std::move(evidence_);
}

}  // namespace lockstep::explain
