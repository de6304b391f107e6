#include "sim/referee/launch/launcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "sim/base/error.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"
#include "sim/referee/launch/host.hpp"
#include "sim/referee/launch/machine.hpp"
#include "sim/referee/launch/output.hpp"
#include "sim/referee/launch/sandbox.hpp"

namespace lockstep::referee {
namespace {

namespace fs = std::filesystem;

void write_probe(const fs::path& folder) {
  for (const EmbeddedFile& file : probe_files()) {
    fs::create_directories((folder / file.name).parent_path());
    std::ofstream stream(folder / file.name);
    if (!(stream << file.text << std::flush)) bad_input("cannot write in {}", folder.native());
  }
}

/// The variables that torchrun gives a rank.
void write_environment(JsonWriter& json, const Start& start, Count rank, int port) {
  const Count local = start.world_size / start.nodes;
  const auto set = [&](const char* name, Count value) { json.field(name, std::to_string(value)); };
  set("RANK", rank);
  set("ROLE_RANK", rank);
  set("LOCAL_RANK", rank % local);
  set("GROUP_RANK", rank / local);
  set("WORLD_SIZE", start.world_size);
  set("ROLE_WORLD_SIZE", start.world_size);
  set("LOCAL_WORLD_SIZE", local);
  set("GROUP_WORLD_SIZE", start.nodes);
  set("MASTER_PORT", port);
  set("TORCHELASTIC_RESTART_COUNT", start.restart);
  set("TORCHELASTIC_MAX_RESTARTS", start.restart);
  json.field("MASTER_ADDR", "127.0.0.1");
  json.field("ROLE_NAME", "default");
  json.field("TORCHELASTIC_RUN_ID", "none");
}

}  // namespace

Launcher::Launcher(const ScriptJob& job)
    : working_folder_(job.folder.empty() ? fs::current_path().native() : job.folder),
      port_(free_port()) {
  write_probe(keeper_.folder() / "lockstep_probe");
  {
    SocketPair messages;
    SocketPair host;
    std::vector<SocketPair> orders(kServers);
    std::vector<int> kept{messages.theirs.number(), host.theirs.number()};
    for (const SocketPair& socket : orders) kept.push_back(socket.theirs.number());
    keeper_.start(kept,
                  [&] { run_host(job, keeper_.folder(), host.theirs, messages.theirs, orders); });
    messages_ = std::move(messages.ours);
    host_ = std::move(host.ours);
    for (SocketPair& socket : orders) orders_.push_back(std::move(socket.ours));
  }
  if (job.sandbox) writable_ = writable_folders(job, keeper_.folder());
  Message ready = ask_host("");
  if (job.inputs) input_watcher_.emplace(std::move(ready.attached), job, keeper_.folder());
  ask_host("");
}

Message Launcher::ask_host(std::string_view request) const {
  if (!request.empty()) host_.send(request);
  Message answer = host_.receive(-1).value_or(Message{"the sandbox has gone"});
  if (answer.text.front() != kHostDone) bad_input("{}", answer.text);
  answer.text.erase(0, 1);
  return answer;
}

bool Launcher::prepare_change(const fs::path& path, bool is_whole_tree) {
  const std::size_t before = copies_.size();
  for (const fs::path& needed : copies_needed(path, is_whole_tree, writable_)) {
    if (copies_.insert(needed).second) ask_host(std::string(kKeepCopy) + needed.native());
  }
  return copies_.size() > before;
}

std::optional<std::string> Launcher::last_words() const {
  if (std::ranges::none_of(orders_, &Descriptor::peer_has_closed)) return std::nullopt;
  return end_of_output(keeper_.folder() / kServerOutput);
}

fs::path Launcher::make_folder(std::string_view name) {
  fs::path folder = keeper_.folder() / "runs" / fmt::format("{}-{}", name, ++folders_);
  fs::create_directories(folder);
  return folder;
}

void Launcher::remove_folders() { remove_folder(keeper_.folder() / "runs"); }

void Launcher::renew_layer() { ask_host(kRenewLayer); }

std::vector<std::string> Launcher::written() const {
  const std::string lines = ask_host(kListWritten).text;
  if (lines.empty()) return {};
  const std::vector<std::string_view> files = split(lines, '\n');
  return {files.begin(), files.end()};
}

void Launcher::start_rank(const Start& start, Count rank) {
  if (lasting_.empty()) lasting_ = running_descendants(keeper_.id());
  JsonWriter json;
  json.object([&] {
    json.field("rank", rank);
    json.field("world_size", start.world_size);
    json.field("local_world_size", start.world_size / start.nodes);
    json.field("seed", start.seed);
    json.field("folder", start.folder.native());
    json.field("args", start.args);
    json.field("kill_after", start.kill_after.value_or(-1));
    json.field("max_steps", start.max_steps.value_or(-1));
    json.field("reference_rows", start.reference_rows);
    json.field("counts_shards", start.counts_shards);
    json.key("environment").object([&] {
      write_environment(json, start, rank, port_);
      json.field("PWD", working_folder_);
    });
  });
  // A restarted rank has another hash seed, as a new process would.
  orders_[(rank + start.restart) % kServers].send(json.take());
}

void Launcher::kill_ranks() {
  kill_descendants(keeper_.id(), lasting_);
  while (messages_.receive(0)) continue;
}

}  // namespace lockstep::referee
