#include "cli/program.hpp"

#include <cstdio>
#include <new>

#include "cli/command_line.hpp"
#include "cli/interrupt.hpp"
#include "cli/progress_line.hpp"
#include "commands/run_on_files.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/error.hpp"

namespace lockstep::cli {
namespace {

std::string usage() {
  const std::span<const commands::Command> verbs = commands::all_commands();
  std::vector<std::vector<std::string>> rows;
  rows.reserve(verbs.size());
  for (const commands::Command& verb : verbs) rows.push_back({verb.name, verb.summary});
  return fmt::format(
      "lockstep tells before launch whether a distributed job will hang, crash or lose rows.\n\n"
      "Usage: lockstep VERB [FILE...] [FLAGS]\n\n{}\nFor example:\n  {}\n\n"
      "`lockstep VERB --help` lists a verb's flags.\n"
      "Exit status: 0 safe, 1 unsafe, 2 bad input, 3 unknown.\n",
      reports::columns("  ", rows), verbs.front().example);
}

commands::Status dispatch(std::vector<std::string> words, const Executor& executor) {
  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  if (words.empty() || words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    fmt::print(words.empty() ? stderr : stdout, "{}", usage());
    return words.empty() ? commands::Status::bad_input : commands::Status::ok;
  }
  if (words[0] == "--version") {
    fmt::print("lockstep {}\n", LOCKSTEP_VERSION);
    return commands::Status::ok;
  }
  const commands::Command& command = commands::command_named(words[0]);
  auto arguments = parse_command_line(command, {words.begin() + 1, words.end()});
  if (!arguments) return commands::Status::ok;
  arguments->request.host = {.executor = &executor,
                             .progress = progress_line,
                             .catch_interrupts = [] { return &catch_interrupts(); }};
  return commands::run_on_files(command, std::move(arguments->request), arguments->out);
}

}  // namespace

int run_program(const std::vector<std::string>& words, const Executor& executor) {
  commands::Status status = commands::Status::bad_input;
  try {
    status = dispatch(words, executor);
  } catch (const std::bad_alloc&) {
    std::fputs("lockstep: the input is over the limit of the memory at hand\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "lockstep: %s\n", error.what());
  }
  std::fflush(stdout);
  constexpr std::array kExitCodes{0, 3, 1, 2};
  return kExitCodes[static_cast<std::size_t>(status)];
}

}  // namespace lockstep::cli
