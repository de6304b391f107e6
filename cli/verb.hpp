#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/parallel/crew.hpp"
#include "sim/scenario/keys.hpp"
#include "sim/verdict/judgement.hpp"

namespace lockstep::cli {

/// The exit status. Over many scenarios, the later in this order wins.
enum class Status { ok, unknown, unsafe, bad_input };

inline Status status_of(Verdict verdict) {
  return verdict == Verdict::safe     ? Status::ok
         : verdict == Verdict::unsafe ? Status::unsafe
                                      : Status::unknown;
}

/// A flag that is not a scenario key.
struct Option {
  std::string name;
  std::string value;  ///< What help calls its value; empty for a switch.
  std::string help;
};

struct Arguments {
  std::string verb;
  std::vector<std::string> files;
  Scenario flags;

  /// Who shares in long work.
  const Crew* crew = &own_threads();

  /// Each option that was given, with its value every time.
  std::map<std::string, std::vector<std::string>, std::less<>> options;

  bool has(std::string_view name) const { return options.contains(name); }
  std::vector<std::string> all(std::string_view name) const;
  std::optional<std::string> text(std::string_view name) const;
  std::optional<Count> whole(std::string_view name, Count least, Count most) const;

  /// From --allow, --deny and --budget.
  Policy policy() const;
};

struct Verb {
  std::string name;
  std::string summary;
  std::string example;

  /// The scenarios that it reads from files and flags, if any.
  std::vector<Subject> subjects;

  /// Beside --format and --out and, with subjects, --allow, --deny and --budget.
  std::vector<Option> options;

  Status (*run)(const Arguments&);

  /// It reads no scenario, but takes --data, and bare paths as data.
  bool takes_data = false;
};

#define VERB(name) Verb name##_verb();
#include "cli/verbs.def"
#undef VERB

}  // namespace lockstep::cli
