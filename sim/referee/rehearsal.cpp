#include "sim/referee/rehearsal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/referee/judge/judge_resume.hpp"
#include "sim/referee/judge_attempt.hpp"
#include "sim/referee/launch/output.hpp"
#include "sim/referee/reference_run.hpp"
#include "sim/referee/seen_scenario.hpp"

namespace lockstep::referee {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

std::vector<std::string> with_out_folder(std::vector<std::string> args, const fs::path& out) {
  for (std::string& word : args) {
    for (std::size_t at = 0; (at = word.find(kOutFolder, at)) != word.npos;
         at += out.native().size())
      word.replace(at, kOutFolder.size(), out.native());
  }
  return args;
}

void take_greeting(const Record& record, Rehearser::Servers& servers) {
  const std::string kind = record.text("is");
  if (kind == "refused") bad_input("{}", printable(record.text("why")));
  if (kind != "ready" && kind != "unsupported") return;
  ++servers.ready;
  servers.may_spawn = record.flag("may_spawn");
  ScriptResult& result = servers.result;
  result.torch_version = record.text("torch");
  if (record.flag("is_newer")) result.gaps.insert(Gap::newer_torch);
  if (kind == "ready") return;
  result.judgement.unknown_reasons.insert(UnknownReason::cannot_rehearse);
  result.judgement.unobserved =
      fmt::format("The probe does not know the internals of PyTorch {}. It knows {}.",
                  result.torch_version, record.text("known"));
  result.failing_output = record.text("why");
}

/// The sandbox could not take a write that a job made, and now can.
struct StartOver : std::exception {};

class Rehearsal {
 public:
  Rehearsal(const ScriptJob& job, RunLimits limits, Launcher& launcher, Rehearser::Servers& servers)
      : job_(job), limits_(std::move(limits)), launcher_(launcher), servers_(servers) {}

  ScriptResult run() {
    const Cutoff cutoff = await_servers();
    result_ = servers_.result;
    result_.world_size = job_.world_size;
    result_.outcome = Outcome::unknown;
    if (cutoff != Cutoff::none) judge_cutoff(cutoff, job_, result_);
    if (result_.judgement.unknown_reasons.empty()) run_script();
    result_.judgement.conclude(job_.policy);
    put_causes_first(result_.judgement);
    return std::move(result_);
  }

 private:
  Cutoff await_servers() {
    while (servers_.ready < Launcher::kServers) {
      if (const Cutoff cutoff = limits_.cutoff(0); cutoff != Cutoff::none) return cutoff;
      if (const auto message = launcher_.next_message(20)) {
        take_greeting(Record(message->text), servers_);
      } else if (const auto words = launcher_.last_words()) {
        bad_input("the interpreter {} ended before it could run the script. {}",
                  in_quotes(job_.python), *words);
      }
    }
    return Cutoff::none;
  }

  /// A start of the job from nothing: with a new layer, and a new `{out}`.
  Start fresh_start() {
    if (std::exchange(servers_.have_forked, true)) launcher_.renew_layer();
    out_ = launcher_.make_folder("out");
    return {.world_size = job_.world_size,
            .nodes = job_.nodes,
            .seed = job_.seed,
            .args = with_out_folder(job_.args, out_),
            .max_steps = job_.max_steps};
  }

  Attempt attempt(Start start, std::string_view log_prefix) {
    start.folder = launcher_.make_folder("start");
    Attempt done = run_attempt(launcher_, start, limits_, servers_.may_spawn);
    bool was_refused = false;
    for (const auto& [path, is_whole_tree] : done.watch.changed)
      was_refused |= launcher_.prepare_change(path, is_whole_tree);
    if (was_refused && done.cutoff == Cutoff::none) throw StartOver();
    for (const std::string& file : launcher_.written()) {
      if (std::ranges::count(result_.written, shown_path(file)) == 0)
        result_.written.push_back(shown_path(file));
    }
    if (!job_.logs.empty()) keep_output(start.folder, start.world_size, job_.logs, log_prefix);
    return done;
  }

  Attempt reference_attempt(Count rows, const std::function<bool(const Watch&)>& is_enough) {
    Start start = fresh_start();
    start.world_size = start.nodes = 1;
    start.max_steps.reset();
    start.reference_rows = rows;
    start.counts_shards = job_.wants_scenario;
    start.folder = launcher_.make_folder("reference");
    RunLimits limits = limits_;
    limits.deadline =
        std::min(limits.deadline, Clock::now() + 10s + 2 * job_.world_size * main_took_);
    Attempt done = run_attempt(launcher_, start, limits, servers_.may_spawn, is_enough);
    if (const Cutoff cutoff = limits_.cutoff(0); cutoff != Cutoff::none && !is_enough(done.watch))
      judge_cutoff(cutoff, job_, result_);
    return done;
  }

  void run_script() {
    const Clock::time_point began = Clock::now();
    const Attempt whole = attempt(fresh_start(), "");
    main_took_ = Clock::now() - began;
    const std::vector<ScriptPass> passes = read_passes(whole.start.folder);
    judge_attempt(job_, whole, passes, result_);

    ReferenceRun reference_run(passes, [&](Count rows, const auto& is_enough) {
      return reference_attempt(rows, is_enough);
    });
    const bool has_ended =
        result_.outcome == Outcome::completed || result_.outcome == Outcome::drifted;
    const Reference reference = [&](const LoaderSettings& loader) -> const PassLog* {
      if (!job_.may_run_again()) result_.gaps.insert(Gap::needs_second_run);
      // A job that hangs is explained at once, without waiting for its rows.
      const bool is_worth_it =
          has_ended || (job_.wants_scenario && result_.outcome != Outcome::unknown);
      return job_.may_run_again() && is_worth_it ? reference_run.rows_of(loader) : nullptr;
    };
    const JudgedRows rows = judge_pass_rows(job_, passes, whole.watch, reference, result_);
    judge_whole_job(whole, rows.are_shared_out, result_);

    if (job_.wants_scenario) {
      result_.judgement.conclude(job_.policy);
      result_.scenario = seen_scenario(job_, passes, whole.watch, reference, result_);
    }
    if (job_.restarts.empty()) return;
    if (has_ended && result_.judgement.unknown_reasons.empty()) return restart(whole, passes, rows);
    result_.gaps.insert(Gap::restarts_not_tried);
  }

  void restart(const Attempt& whole, const std::vector<ScriptPass>& passes,
               const JudgedRows& rows) {
    std::vector<Attempt> starts;
    for (Start start = fresh_start();; ++start.restart) {
      const auto next = job_.restarts.begin() + start.restart;
      start.kill_after =
          next == job_.restarts.end() ? std::nullopt : std::optional(next->after_steps);
      const Attempt& done = starts.emplace_back(attempt(
          start, start.restart == 0 ? "killed-" : fmt::format("restart-{}-", start.restart)));
      if (!judge_restart(job_, done, result_)) return;
      if (!start.kill_after) break;
      if (done.watch.count(RankState::Phase::halted) == 0 ||
          start.kill_after >= job_.max_steps.value_or(kMaxCount)) {
        if (!job_.needs_restarts) return;
        result_.judgement.unknown_reasons.insert(UnknownReason::unfinished);
        result_.judgement.unobserved = fmt::format(
            "Restart {} is due after {} optimizer steps, and the job ended after {}. So that "
            "resume was never tried. Give a smaller after_steps.",
            start.restart + 1, *start.kill_after, done.watch.ranks[0].steps);
        return;
      }
      start.world_size = next->world_size.value_or(start.world_size);
      const Count on_a_node = job_.world_size / job_.nodes;
      start.nodes =
          job_.nodes > 1 && start.world_size % on_a_node == 0 ? start.world_size / on_a_node : 1;
      start.args = job_.args;
      start.args.insert(start.args.end(), next->args.begin(), next->args.end());
      start.args = with_out_folder(start.args, out_);
    }
    if (rows.names && std::ranges::all_of(passes, &ScriptPass::fits))
      judge_resume(whole, starts, *rows.names, result_);
  }

  const ScriptJob& job_;
  RunLimits limits_;
  Launcher& launcher_;
  Rehearser::Servers& servers_;
  ScriptResult result_;
  fs::path out_;
  Clock::duration main_took_{};
};

}  // namespace

Rehearser::Rehearser(const ScriptJob& job) : first_(job), launcher_(std::in_place, job) {}

ScriptResult Rehearser::run(const ScriptJob& job, const Progress& progress,
                            const std::atomic<bool>* interrupted) {
  if (!job.logs.empty()) make_log_folder(job.logs);
  launcher_->remove_folders();
  const auto timeout =
      std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(job.timeout_s));
  const RunLimits limits{Clock::now() + timeout, interrupted, progress};
  if (launcher_->last_words() && servers_.have_forked) {
    launcher_.emplace(first_);
    servers_ = {};
  }
  while (true) {
    try {
      return Rehearsal(job, limits, *launcher_, servers_).run();
    } catch (const StartOver&) {
      continue;
    }
  }
}

}  // namespace lockstep::referee
