#include "cli/program.hpp"

#include <cstdio>
#include <new>

#include "cli/command_line.hpp"
#include "reports/wording/words.hpp"
#include "sim/support/error.hpp"

namespace lockstep::cli {
namespace {

std::vector<Verb> all_verbs() {
  return {
#define VERB(name) name##_verb(),
#include "cli/verbs.def"
#undef VERB
  };
}

std::string usage(const std::vector<Verb>& verbs) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(verbs.size());
  for (const Verb& verb : verbs) rows.push_back({verb.name, verb.summary});
  return fmt::format(
      "lockstep tells before launch whether a distributed job will hang, crash or lose rows.\n\n"
      "Usage: lockstep VERB [FILE...] [FLAGS]\n\n{}\nFor example:\n  {}\n\n"
      "`lockstep VERB --help` lists a verb's flags.\n"
      "Exit status: 0 safe, 1 unsafe, 2 bad input, 3 unknown.\n",
      columns("  ", rows), verbs.front().example);
}

Status dispatch(std::vector<std::string> words, const Crew& crew) {
  const std::vector<Verb> verbs = all_verbs();
  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  if (words.empty() || words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    fmt::print(words.empty() ? stderr : stdout, "{}", usage(verbs));
    return words.empty() ? Status::bad_input : Status::ok;
  }
  if (words[0] == "--version") {
    fmt::print("lockstep {}\n", LOCKSTEP_VERSION);
    return Status::ok;
  }
  std::vector<std::string_view> known;
  std::ranges::transform(verbs, std::back_inserter(known), &Verb::name);
  const Verb& verb = verbs[index_of("verb", words[0], known)];
  auto arguments = parse_command_line(verb, {words.begin() + 1, words.end()});
  if (!arguments) return Status::ok;
  arguments->crew = &crew;
  return verb.run(*arguments);
}

}  // namespace

int run_program(const std::vector<std::string>& words, const Crew& crew) {
  Status status = Status::bad_input;
  try {
    status = dispatch(words, crew);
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
