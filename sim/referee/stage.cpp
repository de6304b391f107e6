#include "sim/referee/stage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/referee/judge/collectives.hpp"
#include "sim/referee/judge/sites.hpp"
#include "sim/referee/launch/output.hpp"

namespace lockstep::referee {
namespace {

/// A job of more ranks than this is rehearsed in this shape.
constexpr Shape kLargestShape{8, 2};

Shape resized(Shape usual, Count world_size) {
  const bool keeps_nodes = usual.nodes > 1 && world_size % usual.per_node() == 0;
  return {world_size, keeps_nodes ? world_size / usual.per_node() : 1};
}

std::string stand_in_for(const Launch& launch) {
  switch (launch.style) {
    case LaunchStyle::torchrun: return "lockstep's launcher for torchrun's";
    case LaunchStyle::deepspeed: return "lockstep's launcher for DeepSpeed's";
    default: return "lockstep's launcher for the job's own";
  }
}

}  // namespace

Stage::Stage(const ScriptJob& job, Session& session, ForkServers& servers, RunLimits limits)
    : job_(job),
      session_(session),
      servers_(servers),
      limits_(std::move(limits)),
      memos_(session.make_folder("memos")) {}

Stage::~Stage() { session_.kill_all_but(servers_.processes()); }

void Stage::end_command() {
  if (command_ && !job_.logs.empty()) keep_file(command_->output(), job_.logs, "command.log");
  command_.reset();
  session_.kill_all_but(servers_.processes());
}

std::vector<std::string> Stage::with_out_folder(std::vector<std::string> words) const {
  for (std::string& word : words) word = replaced(word, kOutFolder, session_.out().native());
  return words;
}

Launch Stage::plain_launch() const {
  const std::vector<std::string> words = with_out_folder(job_.command);
  const bool is_module = words[0] == "-m";
  const auto script = words.begin() + (is_module ? 1 : 0);
  return {.python = job_.python,
          .script = *script,
          .is_module = is_module,
          .args = {script + 1, words.end()},
          .folder = job_.working_folder(),
          .environment = session_.environment(),
          .asked = job_.shape()};
}

Launch Stage::reach_launch(const AttemptPlan& plan, const RunLimits& limits) {
  if (job_.is_plain_script()) return plain_launch();
  command_.emplace(session_, job_, with_out_folder(job_.command), memos_);
  for (auto learnt = launches_.begin();;) {
    CommandRun::Request request = command_->next(limits);
    if (request.kind == CommandRun::Request::Kind::start_over) {
      if (job_.may_run_again() && plan.is_real) throw StartOver();
    } else if (request.kind == CommandRun::Request::Kind::end) {
      throw NotStarted(UnknownReason::no_launch,
                       request.status == 0
                           ? "It ended well, without reaching torchrun, accelerate launch, "
                             "deepspeed, srun or a script that joins other ranks."
                           : fmt::format("It ended with status {} before it reached a launcher.",
                                         request.status),
                       end_of_output(command_->output()));
    } else if (&*learnt == &launches_.back()) {
      return std::move(request.launch);
    } else {
      const Attempt earlier = play_launch(std::move(request.launch), {}, *learnt++, limits);
      if (earlier.cutoff != Cutoff::none) throw NotStarted(earlier.cutoff);
    }
  }
}

Attempt Stage::play_launch(Launch launch, AttemptPlan plan, LearntSettings& learnt,
                           const RunLimits& limits) {
  Start& start = plan.start;
  start.asked = launch.asked.value_or(learnt.asked.value_or(job_.shape().value_or(Shape())));
  const Shape usual = job_.shape().value_or(
      start.asked.world_size > kLargestShape.world_size ? kLargestShape : start.asked);
  start.shape = plan.world_size ? resized(usual, *plan.world_size) : usual;
  start.seed = job_.seed;
  start.more_args = with_out_folder(std::move(start.more_args));
  start.folder = session_.make_folder("attempt");
  if (learnt.job_folder.empty()) learnt.job_folder = session_.make_folder("job");
  start.job_folder = learnt.job_folder;
  start.fidelities = start.fidelities | job_.fidelities | learnt.fidelities;
  start.whole_loaders = learnt.whole_loaders;
  start.keeps_history = !job_.restarts.empty();
  // Whatever is asked of the job must come before any stand-in ends it.
  for (const ScriptRestart& restart : job_.restarts) start.least_steps += restart.after_steps + 2;
  if (command_) stand_ins_.insert(stand_in_for(launch));
  if (launch.environment.contains("SLURM_JOB_ID"))
    stand_ins_.insert("a Slurm that submits nothing");

  const std::vector<Launch> ranks = command_
                                        ? command_->ranks_of(std::move(launch), start.shape, limits)
                                        : std::vector{std::move(launch)};
  servers_.prepare(ranks.front(), limits);
  Attempt attempt = run_attempt(session_, servers_, ranks, start, limits, plan.watching);
  if (start.shape == usual && usual.world_size != start.asked.world_size)
    attempt.record.facts.resized["world"] = {usual.world_size, start.asked.world_size};
  return attempt;
}

/// Returns whether another attempt might get further.
bool Stage::learn(const Attempt& attempt, LearntSettings& learnt) {
  const AttemptRecord& record = attempt.record;
  bool was_refused = false;
  for (const auto& [path, is_whole_tree] : record.changed)
    was_refused |= session_.prepare_change(path, is_whole_tree);
  if (was_refused) return true;
  if (record.facts.signs.contains(Sign::start_over))
    return !std::exchange(learnt.has_started_over, true);
  if (record.asks_shape) {
    if (job_.shape() || learnt.asked || record.asks_shape->ranks < 1) return false;
    const Count nodes = std::max<Count>(record.asks_shape->nodes, 1);
    learnt.asked = {record.asks_shape->ranks, nodes};
    return true;
  }
  const Failure* failure = record.first_own_failure();
  if (failure == nullptr) return false;
  const std::string resized = size_behind(record, *failure);
  const EnumSet<Fidelity> before = learnt.fidelities;
  if (!failure->fidelity.empty())
    learnt.fidelities.insert(named<Fidelity>("fidelity", failure->fidelity));
  if (resized == "model") learnt.fidelities.insert(Fidelity::real_width);
  if (resized != "pass") return learnt.fidelities != before;
  // A validation that checks its own count of rows is run whole.
  const std::size_t known = learnt.whole_loaders.size();
  for (const ScriptPass& pass : attempt.passes) {
    if (pass.mode != Mode::train && pass.ranks.front().left_out > 0)
      learnt.whole_loaders.push_back(pass.loader().id.first);
  }
  return learnt.whole_loaders.size() > known;
}

Attempt Stage::play(AttemptPlan plan) {
  end_command();
  if (plan.start.restart == 0) session_.start_afresh();
  RunLimits limits = limits_;
  if (plan.time) limits.deadline = std::min(limits.deadline, Clock::now() + *plan.time);
  Launch launch = reach_launch(plan, limits);
  Attempt attempt = play_launch(std::move(launch), plan, launches_.back(), limits);
  if (plan.is_real) {
    if (attempt.cutoff == Cutoff::none && job_.may_run_again() && learn(attempt, launches_.back()))
      throw StartOver();
    for (const std::string& file : session_.written()) written_.insert(shown_path(file));
  }
  if (plan.log_prefix && !job_.logs.empty())
    keep_output(attempt.start.folder, attempt.record.world_size(), job_.logs, *plan.log_prefix);
  return attempt;
}

CommandRun::Request Stage::what_follows() {
  CommandRun::Request request = command_ ? command_->next(limits_) : CommandRun::Request();
  for (const std::string& file : session_.written()) written_.insert(shown_path(file));
  end_command();
  return request;
}

}  // namespace lockstep::referee
