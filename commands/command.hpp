// Each verb is a function from a request to a report. The program and the Python package only
// translate to and from these types.
#pragma once

#include <atomic>
#include <memory>

#include "commands/options.hpp"
#include "fuzz/subjects/outside_planner.hpp"
#include "reports/formats/printer.hpp"
#include "reports/formats/sweep_csv.hpp"
#include "sim/base/executor.hpp"
#include "sim/base/progress.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::commands {

/// A Host holds the services that the caller provides to a command. All of them are optional.
struct Host {
  const Executor* executor = &local_executor();

  /// This hook starts a progress display that counts `noun` and lasts as long as its callback.
  std::function<Progress(std::string noun)> progress = [](const std::string&) {
    return Progress();
  };

  /// After this hook is called, an interrupt only sets the returned flag.
  std::function<const std::atomic<bool>*()> catch_interrupts = [] { return nullptr; };

  /// `fuzz` calls this hook to create a planner under test that runs in this process.
  std::function<std::unique_ptr<fuzz::OutsidePlanner>()> make_planner;

  /// This hook says whether the report will be written to a path.
  std::function<bool(const std::string&)> is_output = [](const std::string&) { return false; };

  // These sinks stream output that is too large to keep until the report is written.
  reports::Printer::Write write_trace;
  reports::SweepCsv* sweep_csv = nullptr;
};

struct Request {
  Options options;
  Scenario scenario;  ///< For `gate`, this holds only the keys that override those of its files.
  /// `gate` and run_on_files read these scenario files. For `run`, the script and its arguments.
  /// For `explain`, the logs and dumps.
  std::vector<std::string> files;
  std::optional<reports::Format> format;  ///< This is unset if the output format is not known yet.
  Host host;
};

/// When several scenarios run, the status that comes latest in this list wins.
enum class Status { ok, unknown, unsafe, bad_input };

inline Status status_of(Verdict verdict) {
  return verdict == Verdict::safe     ? Status::ok
         : verdict == Verdict::unsafe ? Status::unsafe
                                      : Status::unknown;
}

struct Answer {
  reports::Report report;
  Status status = Status::ok;
  std::vector<std::string> notes;    ///< These lines go to standard error.
  bool is_partial_manifest = false;  ///< It must not replace a file, which may be a whole one.
  std::vector<std::shared_ptr<const void>> results;

  /// This method keeps a result alive for as long as the report that refers to it.
  template <class Result>
  const Result& keep(Result result) {
    const auto kept = std::make_shared<const Result>(std::move(result));
    results.push_back(kept);
    return *kept;
  }
};

struct Command {
  /// Paths says what the command's positional arguments are.
  enum class Paths { scenarios, gate_files, data, script, logs, none };

  std::string name;
  std::string summary;
  std::string example;
  Paths paths = Paths::scenarios;
  std::vector<Subject> subjects;  ///< The command judges these kinds of scenario.
  std::vector<Option> options;
  Answer (*run)(Request&);

  /// The result is `options` plus, if the command judges scenarios, `allow`, `deny` and `budget`.
  std::vector<Option> all_options() const;

  /// This method calls `run`, and adds a note if `--rows` looks like one number with commas.
  Answer answer(Request request) const;
};

#define COMMAND(name) Command name##_command();
#include "commands/commands.def"
#undef COMMAND

std::span<const Command> all_commands();

/// An unknown name throws an InputError that suggests the nearest command.
const Command& command_named(std::string_view name);

}  // namespace lockstep::commands
