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

/// What the caller lends to a command. Every part has a default that does nothing.
struct Host {
  const Executor* executor = &local_executor();

  /// Starts a display of progress in units of `noun`, which ends with the last copy of the result.
  std::function<Progress(std::string noun)> progress = [](const std::string&) {
    return Progress();
  };

  /// From this call on, an interrupt only sets the flag that is returned.
  std::function<const std::atomic<bool>*()> catch_interrupts = [] { return nullptr; };

  /// For `fuzz`: a subject that lives in this process.
  std::function<std::unique_ptr<fuzz::OutsidePlanner>()> make_planner;

  // These take output that is too large to wait for the report.
  reports::Printer::Write write_trace;
  reports::SweepCsv* sweep_csv = nullptr;
};

struct Request {
  Options options;
  Scenario scenario;               ///< For `gate`, only the keys that override those of its files.
  std::vector<std::string> files;  ///< For `gate`.
  std::optional<reports::Format> format;  ///< The one that will be printed, if that is known.
  Host host;
};

/// Over many scenarios, the later in this order wins.
enum class Status { ok, unknown, unsafe, bad_input };

inline Status status_of(Verdict verdict) {
  return verdict == Verdict::safe     ? Status::ok
         : verdict == Verdict::unsafe ? Status::unsafe
                                      : Status::unknown;
}

struct Answer {
  reports::Report report;
  Status status = Status::ok;
  std::vector<std::string> notes;  ///< Lines for standard error.
  std::vector<std::shared_ptr<const void>> results;

  /// Keeps a result alive for as long as the report that refers to it.
  template <class Result>
  const Result& keep(Result result) {
    const auto kept = std::make_shared<const Result>(std::move(result));
    results.push_back(kept);
    return *kept;
  }
};

struct Command {
  /// What the paths on its command line are.
  enum class Paths { scenarios, gate_files, data, none };

  std::string name;
  std::string summary;
  std::string example;
  Paths paths = Paths::scenarios;
  std::vector<Subject> subjects;  ///< The kinds of scenario that it judges.
  std::vector<Option> options;
  Answer (*run)(Request&);

  /// Its own options and, if it judges scenarios, `allow`, `deny` and `budget`.
  std::vector<Option> all_options() const;

  /// Calls `run`, and adds what the user must know about how the scenario was read.
  Answer answer(Request request) const;
};

#define COMMAND(name) Command name##_command();
#include "commands/commands.def"
#undef COMMAND

std::span<const Command> all_commands();

/// Throws an InputError that suggests the nearest name, if there is no such command.
const Command& command_named(std::string_view name);

}  // namespace lockstep::commands
