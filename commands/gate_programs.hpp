// Gate cases that start a program: the user's script, or a planner that a campaign found broken.
#pragma once

#include "commands/command.hpp"
#include "sim/model/findings/gate_case.hpp"
#include "sim/model/scenario/documents.hpp"
#include "sim/referee/rehearsal.hpp"

namespace lockstep::commands {

/// Whether only such a case has this key.
bool is_program_key(std::string_view key);

/// "script" or "subject", or empty for a case that lockstep judges by itself.
std::string program_of(const Document& document);

class GatePrograms {
 public:
  /// `flags` are the keys that override those of every file.
  GatePrograms(const Request& request, const Scenario& flags, const std::atomic<bool>* stop)
      : request_(request), flags_(flags), stop_(stop) {}

  /// Fills in the case's result. It fails unless the request has `run_commands`.
  void run(const Document& document, GateCase& gate);

 private:
  void run_script(const Document& document, GateCase& gate);
  void run_subject(const Document& document, GateCase& gate) const;

  const Request& request_;
  const Scenario& flags_;
  const std::atomic<bool>* stop_;
  referee::Rehearser rehearser_;
};

}  // namespace lockstep::commands
