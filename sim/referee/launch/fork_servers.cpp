#include "sim/referee/launch/fork_servers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "sim/base/error.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"
#include "sim/referee/launch/output.hpp"
#include "sim/referee/record/fields.hpp"

namespace lockstep::referee {
namespace {

/// Real ranks hash strings differently, so the forks of two servers do too.
constexpr Count kServers = 2;
constexpr std::string_view kServerOutput = "servers.log";

/// What Python and the usual libraries read as they are imported.
Environment import_settings_of(const Launch& launch) {
  constexpr auto kPrefixes =
      names("PYTHON", "LD_", "HF_", "TRANSFORMERS_", "DATASETS_", "TORCH_", "PYTORCH_",
            "TORCHDYNAMO_", "XDG_", "HOME", "TMPDIR", "DS_BUILD", "USE_T");
  Environment settings{{"python", find_program(launch.python).value_or(launch.python)}};
  for (const auto& entry : launch.environment) {
    if (std::ranges::any_of(kPrefixes,
                            [&](auto prefix) { return entry.first.starts_with(prefix); }))
      settings.insert(entry);
  }
  if (settings.contains("PYTHONPATH")) settings["folder"] = launch.folder;
  return settings;
}

}  // namespace

ForkServers::ForkServers(const Session& session) : session_(session), port_(free_port()) {}

void ForkServers::start(const Launch& launch) {
  environment_ = launch.environment;
  std::erase_if(environment_, [](const auto& entry) {
    return entry.first.starts_with("SLURM") || entry.first.ends_with("RANK") ||
           entry.first == "WORLD_SIZE";
  });
  environment_["CUDA_VISIBLE_DEVICES"] = "";
  for (Count server = 0; server < kServers; ++server) {
    Program program{session_.probe_command(launch.python, "server", "serve"), environment_,
                    launch.folder, session_.folder() / kServerOutput};
    program.environment.emplace("PYTHONHASHSEED", std::to_string(server + 1));
    SocketPair socket;
    session_.start(program, socket.theirs);
    orders_.push_back(std::move(socket.ours));
  }
  import_settings_ = import_settings_of(launch);
}

void ForkServers::stop() {
  if (!have_ended()) {
    for (const pid_t process : processes_) send_signal(process, SIGKILL);
  }
  processes_.clear();
  orders_.clear();  // A server that is still starting ends when it finds its socket closed.
  import_settings_.clear();
  script_.clear();
}

void ForkServers::prepare(const Launch& launch, const RunLimits& limits) {
  if (have_ended() || import_settings_ != import_settings_of(launch)) stop();
  std::vector<std::string> script{launch.folder, launch.script};
  if (script == script_) return;
  try {
    if (orders_.empty()) start(launch);
    if (!greet(launch, limits)) {
      stop();
      start(launch);
      greet(launch, limits);
    }
  } catch (const std::exception&) {
    stop();
    throw;
  }
  script_ = std::move(script);
}

bool ForkServers::greet(const Launch& launch, const RunLimits& limits) {
  JsonWriter json;
  json.object([&] {
    json.key("prepare").object([&] {
      json.field("script", launch.script);
      json.field("is_module", launch.is_module);
      json.field("folder", launch.folder);
    });
  });
  const std::string order = json.take();
  for (const Descriptor& socket : orders_) socket.send_if_open(order);
  bool is_usable = true;
  for (processes_.clear(); std::ssize(processes_) < kServers;) {
    if (const Cutoff cutoff = limits.cutoff(); cutoff != Cutoff::none) throw NotStarted(cutoff);
    const auto message = session_.next_message(20);
    if (!message && have_ended()) {
      bad_input("the interpreter {} ended before it could run the script. {}",
                in_quotes(launch.python), end_of_output(session_.folder() / kServerOutput));
    }
    const Fields said(message ? message->text : "{}");
    if (said.text("is") != "ready") continue;
    processes_.push_back(message->sender);
    if (said.find("refused") != nullptr) bad_input("{}", printable(said.text("refused")));
    if (said.find("missing") != nullptr)
      throw NotStarted(UnknownReason::no_launch, said.text("missing"));
    greeting_ = {said.text("torch"), said.flag("is_newer"), said.flag("may_spawn")};
    is_usable &= !said.flag("needs_new_server");
    if (said.find("unsupported") == nullptr) continue;
    throw NotStarted(
        UnknownReason::cannot_rehearse,
        fmt::format("The probe does not know the internals of PyTorch {}. It knows {}.",
                    greeting_.torch_version, said.text("known")),
        said.text("unsupported"));
  }
  return is_usable;
}

void ForkServers::start_rank(const Launch& launch, const Start& start, Count rank) const {
  // A restarted rank has another hash seed, as a new process would.
  orders_[(rank + start.restart) % kServers].send_if_open(
      orders_for(launch, start, rank, port_, environment_));
}

void ForkServers::kill_ranks() const {
  for (const pid_t process : processes_) kill_descendants(process);
  while (session_.next_message(0)) continue;
}

bool ForkServers::have_ended() const {
  return std::ranges::any_of(orders_, &Descriptor::peer_has_closed);
}

}  // namespace lockstep::referee
