#include "sim/referee/rehearsal.hpp"

#include <mutex>

#include "sim/referee/judge/checks.hpp"
#include "sim/referee/launch/output.hpp"
#include "sim/referee/launch_rehearsal.hpp"

namespace lockstep::referee {

struct Rehearser::Processes {
  explicit Processes(const ScriptJob& job) : session(job), servers(session) {}

  Session session;
  ForkServers servers;
};

namespace {

struct Spare {
  std::mutex mutex;
  bool is_kept = false;
  std::unique_ptr<Rehearser::Processes> processes;
};

Spare& spare() {
  static Spare one;
  return one;
}

void add_launch(ScriptResult& all, ScriptResult&& launch) {
  if (launch.optimizer_steps > 0 && !launch.job.restarts.empty()) all.resume = launch.resume;
  // The job that trains most is the one that the report describes.
  if (all.launches++ == 0 || launch.optimizer_steps > all.optimizer_steps ||
      !has_ended(launch.outcome)) {
    all.world_size = launch.world_size;
    all.asked_world_size = launch.asked_world_size;
    all.framework = launch.framework;
    all.scenario = std::move(launch.scenario);
    all.asked_scenario = std::move(launch.asked_scenario);
  }
  all.outcome = launch.outcome;
  all.collectives += launch.collectives;
  all.optimizer_steps += launch.optimizer_steps;
  std::ranges::move(launch.passes, std::back_inserter(all.passes));
  all.habits.merge(launch.habits);
  all.stand_ins.merge(launch.stand_ins);
  all.stacks = std::move(launch.stacks);
  all.failing_output = std::move(launch.failing_output);
  all.absorb(std::move(launch));
}

ScriptResult rehearse(const ScriptJob& job, Stage& stage) {
  ScriptResult all{.job = job};
  for (bool has_next = true; has_next;) {
    ScriptResult launch{.job = job};
    if (all.optimizer_steps > 0) launch.job.restarts.clear();
    try {
      has_next = rehearse_launch(stage, launch) && launch.judgement.verdict() == Verdict::safe;
    } catch (const StartOver&) {
      continue;
    }
    add_launch(all, std::move(launch));
    stage.move_to_next_launch();
  }
  if (has_ended(all.outcome) && all.collectives == 0) all.give_up(UnknownReason::no_collective, "");
  all.torch_version = stage.greeting().torch_version;
  if (stage.greeting().has_newer_torch) all.fall_short(Gap::newer_torch);
  all.written.assign(stage.written().begin(), stage.written().end());
  all.stand_ins.insert(stage.stand_ins().begin(), stage.stand_ins().end());
  conclude(all);
  return all;
}

}  // namespace

Rehearser::Rehearser() {
  const std::scoped_lock lock(spare().mutex);
  processes_ = std::move(spare().processes);
}

Rehearser::~Rehearser() {
  const std::scoped_lock lock(spare().mutex);
  if (spare().is_kept && processes_) spare().processes = std::move(processes_);
}

void Rehearser::keep_imports(bool is_on) {
  const std::scoped_lock lock(spare().mutex);
  spare().is_kept = is_on;
  if (!is_on) spare().processes.reset();
}

ScriptResult Rehearser::run(const ScriptJob& job, const Progress& progress,
                            const std::atomic<bool>* interrupted) {
  if (!job.logs.empty()) make_log_folder(job.logs);
  if (processes_ && !processes_->session.suits(job)) processes_.reset();
  if (!processes_) processes_ = std::make_unique<Processes>(job);
  processes_->session.remove_folders();
  processes_->servers.forget_script();
  Stage stage(job, processes_->session, processes_->servers,
              {Clock::now() + in_seconds(job.timeout_s), interrupted, progress});
  return rehearse(job, stage);
}

}  // namespace lockstep::referee
