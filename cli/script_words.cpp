#include "cli/script_words.hpp"

#include <algorithm>

#include "sim/base/names.hpp"

namespace lockstep::cli {
namespace {

// These flags of torchrun change nothing that a rehearsal can show.
constexpr auto kIdleSwitches =
    names("--standalone", "--no-python", "--run-path", "--virtual-local-rank", "--use-env");
constexpr auto kIdleFlags = names(
    "--rdzv-backend", "--rdzv-endpoint", "--rdzv-id", "--rdzv-conf", "--max-restarts",
    "--monitor-interval", "--start-method", "--event-log-handler", "--role", "--log-dir", "-r",
    "--redirects", "-t", "--tee", "--local-ranks-filter", "--duplicate-stdout-filters",
    "--duplicate-stderr-filters", "--node-rank", "--master-addr", "--master-port", "--local-addr",
    "--logs-specs", "--numa-binding", "--signals-to-handle", "--shutdown-timeout");

/// torchrun also takes a range of nodes, and a kind of device for as many ranks as there are of it.
std::string as_number(const std::string& flag, const std::string& value) {
  constexpr auto kDevices = names("auto", "gpu", "cpu", "xpu");
  if (flag == "--nnodes") return value.substr(value.find(':') + 1);
  return flag == "--nproc-per-node" && std::ranges::count(kDevices, value) > 0 ? "2" : value;
}

}  // namespace

std::vector<std::string> take_script(std::vector<std::string>& words,
                                     const std::function<bool(const std::string&)>& takes_value) {
  std::vector<std::string> own;
  auto word = words.begin();
  while (word != words.end() && word->starts_with('-')) {
    const std::string given = *word++;
    if (given == "--") break;
    const std::size_t equals = given.find('=');
    std::string flag = given == "-m" ? "--module" : given.substr(0, equals);
    std::ranges::replace(flag, '_', '-');
    const bool is_idle = std::ranges::count(kIdleFlags, flag) > 0;
    std::vector<std::string> read{flag};
    if (equals != given.npos) {
      read[0] += "=" + as_number(flag, given.substr(equals + 1));
    } else if ((is_idle || takes_value(flag)) && word != words.end()) {
      read.push_back(as_number(flag, *word++));
    }
    if (!is_idle && std::ranges::count(kIdleSwitches, flag) == 0)
      own.insert(own.end(), read.begin(), read.end());
  }
  std::vector<std::string> script(word, words.end());
  words = std::move(own);
  return script;
}

}  // namespace lockstep::cli
