#include "sim/referee/launch/environment.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "sim/base/names.hpp"
#include "sim/base/text.hpp"

namespace lockstep::referee {

Environment users_environment() {
  constexpr auto kOfThisMachine = names("CUDA_VISIBLE_DEVICES", "RANK", "LOCAL_RANK", "WORLD_SIZE");
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const char* equals = std::strchr(*entry, '=');
    const std::string name(*entry, equals != nullptr ? equals - *entry : 0);
    if (!name.empty() && !name.starts_with("SLURM") &&
        std::ranges::count(kOfThisMachine, name) == 0)
      environment.emplace(name, equals + 1);
  }
  return environment;
}

Environment rehearsed(Environment environment, bool has_network) {
  const char* threads = std::getenv("OMP_NUM_THREADS");  // A launch script's own is for a node.
  environment["OMP_NUM_THREADS"] = threads != nullptr ? threads : "1";
  environment["PYTHONUNBUFFERED"] = "1";
  environment["GLOO_SOCKET_IFNAME"] = "lo";
  if (has_network) return environment;
  for (const char* name : {"HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE"}) environment[name] = "1";
  for (const char* name : {"WANDB_MODE", "COMET_MODE", "NEPTUNE_MODE"})
    environment[name] = "offline";
  return environment;
}

std::optional<std::string> find_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  if (path == nullptr || name.find('/') != name.npos) return std::nullopt;
  for (const std::string_view folder : split(path, ':')) {
    std::string file = fmt::format("{}/{}", folder, name);
    std::error_code missing;
    if (std::filesystem::is_regular_file(file, missing) && access(file.c_str(), X_OK) == 0)
      return file;
  }
  return std::nullopt;
}

}  // namespace lockstep::referee
