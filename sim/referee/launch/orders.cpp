#include "sim/referee/launch/orders.hpp"

#include <fmt/format.h>

#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"

namespace lockstep::referee {
namespace {

using Numbers = std::initializer_list<std::pair<const char*, Count>>;

void set_all(Environment& environment, Numbers numbers) {
  for (const auto& [name, value] : numbers) environment[name] = std::to_string(value);
}

void correct(Environment& environment, Numbers numbers) {
  for (const auto& [name, value] : numbers) {
    if (environment.contains(name)) environment[name] = std::to_string(value);
  }
}

/// What Slurm, or the launch script itself, has said of the real job's shape.
void fit_to_shape(Environment& environment, const Launch& launch, const Start& start, Count rank) {
  const auto [world_size, nodes] = start.shape;
  const Count local = start.shape.per_node();
  const bool is_task = launch.style == LaunchStyle::task;
  correct(environment,
          {{"SLURM_NODEID", rank / local}, {"SLURM_PROCID", is_task ? rank : rank / local}});
  if (start.shape == start.asked) return;
  const Count tasks = is_task ? local : 1;
  correct(environment, {{"SLURM_NNODES", nodes},
                        {"SLURM_JOB_NUM_NODES", nodes},
                        {"SLURM_NTASKS", nodes * tasks},
                        {"SLURM_NPROCS", nodes * tasks},
                        {"SLURM_NTASKS_PER_NODE", tasks},
                        {"SLURM_TASKS_PER_NODE", tasks},
                        {"SLURM_LOCALID", is_task ? rank % local : 0},
                        {"WORLD_SIZE", world_size},
                        {"LOCAL_WORLD_SIZE", local},
                        {"RANK", rank}});
  if (launch.gpus == start.asked.per_node())
    correct(environment, {{"SLURM_GPUS_ON_NODE", local}, {"SLURM_GPUS_PER_NODE", local}});
}

void write_strike(JsonWriter& json, const Strike& strike) {
  json.field("event", name_of(strike.injection.event));
  json.field("rank", strike.injection.rank);
  json.field("batch", strike.injection.batch);
  json.field("signal", strike.injection.signal);
  json.field("trains", strike.trains);
  json.field("loader", strike.loader);
  json.field("worker", strike.worker);
  json.field("fetch", strike.fetch);
  json.field("in_worker", strike.is_in_worker);
}

void write_start(JsonWriter& json, const Start& start) {
  json.field("folder", start.folder.native());
  json.field("job_folder", start.job_folder.native());
  json.field("seed", start.seed);
  json.field("world_size", start.shape.world_size);
  json.field("local_world_size", start.shape.per_node());
  json.field("asked_world_size", start.asked.world_size);
  json.field("asked_local_world_size", start.asked.per_node());
  json.field("is_killed", start.kill_after.has_value());
  json.field("is_restarted", start.kill_after || start.restart > 0);
  json.field("keeps_history", start.keeps_history);
  json.key("fidelities").array(start.fidelities, [&](Fidelity each) { json.value(name_of(each)); });
  json.field("whole_loaders", start.whole_loaders);
  json.field("least_steps", start.least_steps);
  json.field("drain_seconds", start.drain_seconds);
  json.field("reference_rows", start.reference_rows);
  json.field("indexed_loaders", start.indexed_loaders);
  json.field("counts_shards", start.counts_shards);
  if (start.strike) json.key("strike").object([&] { write_strike(json, *start.strike); });
  if (!start.skip) return;
  json.key("skip").object([&] {
    json.field("loader", start.skip->loader);
    json.field("batches", start.skip->batches);
  });
}

}  // namespace

Environment environment_of_rank(const Launch& launch, const Start& start, Count rank, int port) {
  const auto [world_size, nodes] = start.shape;
  const Count local = start.shape.per_node();
  Environment environment = launch.environment;
  environment["PWD"] = launch.folder;
  fit_to_shape(environment, launch, start, rank);
  if (environment.contains("SLURM_JOB_ID") && start.restart > 0)
    set_all(environment, {{"SLURM_RESTART_COUNT", start.restart}});
  if (launch.style != LaunchStyle::task || environment.contains("MASTER_ADDR")) {
    environment["MASTER_ADDR"] = "127.0.0.1";
    environment["MASTER_PORT"] = std::to_string(port);
  }
  if (launch.style == LaunchStyle::task) return environment;
  set_all(environment, {{"RANK", rank}, {"LOCAL_RANK", rank % local}, {"WORLD_SIZE", world_size}});
  if (launch.style == LaunchStyle::deepspeed) {
    set_all(environment,
            {{"CROSS_RANK", rank / local}, {"CROSS_SIZE", nodes}, {"LOCAL_SIZE", local}});
    return environment;
  }
  set_all(environment, {{"ROLE_RANK", rank},
                        {"GROUP_RANK", rank / local},
                        {"ROLE_WORLD_SIZE", world_size},
                        {"LOCAL_WORLD_SIZE", local},
                        {"GROUP_WORLD_SIZE", nodes},
                        {"TORCHELASTIC_RESTART_COUNT", start.restart},
                        {"TORCHELASTIC_MAX_RESTARTS", start.restart}});
  environment["ROLE_NAME"] = "default";
  environment["TORCHELASTIC_RUN_ID"] = "none";
  return environment;
}

std::string orders_for(const Launch& launch, const Start& start, Count rank, int port,
                       const Environment& of_server) {
  const Environment environment = environment_of_rank(launch, start, rank, port);
  std::vector<std::string> args = launch.args;
  args.insert(args.end(), start.more_args.begin(), start.more_args.end());
  for (std::string& word : args)
    word = replaced(word, "${local_rank}", std::to_string(rank % start.shape.per_node()));
  std::vector<std::string> unset;
  for (const auto& [name, value] : of_server) {
    if (!environment.contains(name) && name != "PYTHONHASHSEED") unset.push_back(name);
  }
  JsonWriter json;
  json.object([&] {
    json.field("script", launch.script);
    json.field("is_module", launch.is_module);
    json.field("args", args);
    json.field("rank", rank);
    json.field("gpus", launch.gpus);
    json.field("unset", unset);
    json.key("environment").object([&] {
      for (const auto& [name, value] : environment) {
        if (!of_server.contains(name) || of_server.at(name) != value) json.field(name, value);
      }
    });
    write_start(json, start);
  });
  return json.take();
}

}  // namespace lockstep::referee
