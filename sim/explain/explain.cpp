#include "sim/explain/explain.hpp"

#include <algorithm>
#include <memory>

#include "sim/base/error.hpp"
#include "sim/base/executor.hpp"
#include "sim/base/text.hpp"
#include "sim/explain/input/attempts.hpp"
#include "sim/explain/input/file_reader.hpp"
#include "sim/explain/judge/conclusion.hpp"

namespace lockstep::explain {
namespace {

bool has_problem(const InputFile& file) { return !file.problem.empty(); }

Explanation judge_attempts(std::vector<InputFile> files, Attempts attempts, Count world_size) {
  if (std::ranges::count(files, InputFile::Kind::other, &InputFile::kind) == std::ssize(files)) {
    const auto refused = std::ranges::find_if(files, has_problem);
    if (refused == files.end()) bad_input("the input is empty, or holds neither a log nor a dump");
    bad_input("{}: {}", printable(refused->path), refused->problem);
  }
  if (world_size > kMostRanks) bad_input("explain takes a world size of at most {}", kMostRanks);
  mark_damaged_dumps(files);
  Explanation explanation{.files = std::move(files)};
  for (Evidence& evidence : std::move(attempts).finish()) {
    const Count shown = evidence.ranks_shown();
    if (world_size > 0 && world_size < shown)
      bad_input("the world size is given as {}, and the input shows {} ranks", world_size, shown);
    if (world_size > 0) evidence.world_size = world_size;
    explanation.attempts.push_back(conclude(std::move(evidence)));
  }
  return explanation;
}

}  // namespace

const ExplainedAttempt& Explanation::main_attempt() const {
  for (const Verdict wanted : {Verdict::unsafe, Verdict::unknown}) {
    const auto found =
        std::ranges::find(attempts.rbegin(), attempts.rend(), wanted, &ExplainedAttempt::verdict);
    if (found != attempts.rend()) return *found;
  }
  return attempts.back();
}

Verdict Explanation::verdict() const {
  const Verdict shown = main_attempt().verdict();
  return shown == Verdict::safe && std::ranges::any_of(files, has_problem) ? Verdict::unknown
                                                                           : shown;
}

Explanation explain_files(const std::vector<std::string>& paths, Count world_size,
                          const Progress& progress) {
  using Read = std::shared_ptr<std::vector<Evidence>>;
  std::vector<InputFile> files = list_input(paths);
  Attempts attempts;
  const auto make_worker = [&files]() -> BlockWorker {
    return [&files, reader = std::make_shared<FileReader>()](Count index) {
      return std::make_shared<std::vector<Evidence>>(reader->read(files[index], index));
    };
  };
  const auto merge = [&](Count index, const std::any& read) {
    attempts.add(files[index], std::move(*std::any_cast<Read>(read)));
    if (progress) progress(index + 1, std::ssize(files));
    return true;
  };
  local_executor().run({.blocks = std::ssize(files), .make_worker = make_worker, .merge = merge},
                       0);
  return judge_attempts(std::move(files), std::move(attempts), world_size);
}

Explanation explain_texts(const std::vector<std::pair<std::string, std::string>>& files,
                          Count world_size) {
  std::vector<InputFile> listed;
  Attempts attempts;
  FileReader reader;
  for (const auto& [name, text] : files) {
    InputFile& file = listed.emplace_back(InputFile{.path = name, .was_named = true});
    MemoryBytes bytes(text);
    try {
      attempts.add(file, reader.read(file, std::ssize(listed) - 1, bytes));
    } catch (const InputError& error) {
      file.problem = error.what();
    }
  }
  return judge_attempts(std::move(listed), std::move(attempts), world_size);
}

}  // namespace lockstep::explain
