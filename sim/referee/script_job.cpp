#include "sim/referee/script_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/referee/launch/environment.hpp"

namespace lockstep::referee {
namespace {

bool is_file(const ScriptJob& job, const std::string& name) {
  std::error_code missing;
  return std::filesystem::is_regular_file(std::filesystem::path(job.folder) / name, missing);
}

bool is_program(const ScriptJob& job, const std::string& name) {
  constexpr auto kStandIns = names("sbatch", "srun");
  const std::filesystem::path beside = std::filesystem::path(job.python).parent_path() / name;
  return std::ranges::count(kStandIns, name) > 0 || find_program(name) || is_file(job, beside);
}

}  // namespace

std::string Injection::words() const {
  if (!rank) return std::string(name_of(event));
  return fmt::format("{}@{}:{}{}{}", name_of(event), *rank, batch, signal.empty() ? "" : ":",
                     signal);
}

const EventWords& words_of(RareEvent event) {
  static constexpr std::array kWords{
#define RARE_EVENT(id, name, ...) EventWords{__VA_ARGS__},
#include "sim/referee/rare_events.def"
#undef RARE_EVENT
  };
  return kWords[static_cast<std::size_t>(event)];
}

std::vector<Injection> every_rare_event() {
  std::vector<Injection> all(kNames<RareEvent>.size());
  for (std::size_t event = 0; event < all.size(); ++event)
    all[event].event = static_cast<RareEvent>(event);
  return all;
}

std::optional<Shape> ScriptJob::shape() const {
  if (!world_size && !nodes && !ranks_per_node) return std::nullopt;
  const Count usual = ranks_per_node.value_or(nodes > 1 ? 1 : 2) * nodes.value_or(1);
  Shape given{world_size.value_or(usual), nodes.value_or(1)};
  if (ranks_per_node && given.world_size != usual) {
    if (nodes || given.world_size % *ranks_per_node != 0) {
      bad_input("a world size of {} does not fit {} ranks on each node", given.world_size,
                *ranks_per_node);
    }
    given.nodes = given.world_size / *ranks_per_node;
  }
  if (given.world_size % given.nodes != 0)
    bad_input("{} ranks do not divide over {} nodes", given.world_size, given.nodes);
  return given;
}

std::string ScriptJob::working_folder() const {
  return folder.empty() ? std::filesystem::current_path().native() : folder;
}

bool ScriptJob::is_plain_script() const {
  const std::string& first = command.front();
  if (first == "-m") return !command.at(1).starts_with("torch.distributed.");
  if (first.ends_with(".py") && (is_file(*this, first) || first.find('=') == first.npos))
    return true;
  if (!is_file(*this, first)) return false;
  std::ifstream file(std::filesystem::path(folder) / first, std::ios::binary);
  std::string head(4096, '\0');
  head.resize(file.read(head.data(), std::ssize(head)).gcount());
  if (head.starts_with("#!")) {
    const bool is_a_tool = std::filesystem::path(first).parent_path().filename() == "bin";
    return !is_a_tool && head.substr(0, head.find('\n')).find("python") != head.npos;
  }
  constexpr auto kShellEndings = names(".sh", ".bash", ".sbatch", ".slurm");
  return head.find('\0') == head.npos && head.find("#SBATCH") == head.npos &&
         std::ranges::none_of(kShellEndings, [&](auto ending) { return first.ends_with(ending); });
}

bool ScriptJob::may_run_again() const {
  return sandbox || std::ranges::any_of(command, [](const std::string& word) {
           return word.find(kOutFolder) != word.npos;
         });
}

void validate(const ScriptJob& job) {
  if (job.command.empty() || job.command == std::vector<std::string>{"-m"})
    bad_input("run needs a script or a command: `lockstep run train.py`");
  // A command may begin with variables, as in a shell.
  const auto first = std::ranges::find_if(job.command, [&](const std::string& word) {
    return word.find('=') == word.npos || is_file(job, word);
  });
  const std::string& name = first == job.command.end() ? job.command.front() : *first;
  if (name != "-m" && !is_file(job, name) && (name.ends_with(".py") || !is_program(job, name)))
    bad_input("there is no script {}{}", name.ends_with(".py") ? "" : "or command ",
              in_quotes(name));
  if (const auto shape = job.shape(); shape && shape->world_size > kMostScriptRanks) {
    bad_input("run starts at most {} ranks. Run a few with --save-scenario, and check that at {}",
              kMostScriptRanks, shape->world_size);
  }
  for (const std::string& folder : job.scratch) {
    std::error_code missing;
    if (!std::filesystem::is_directory(folder, missing))
      bad_input("--scratch needs a folder that exists, and {} is none", in_quotes(folder));
  }
  if (!job.restarts.empty() && !job.may_run_again()) {
    bad_input(
        "--restarts runs the script several times. With --no-sandbox that needs {} among its "
        "arguments, as the folder of its checkpoints",
        kOutFolder);
  }
}

}  // namespace lockstep::referee
