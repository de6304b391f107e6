// Planted defects, to prove that a campaign finds their kind. None of this is in core.
#pragma once

#include <memory>

#include "fuzz/generators/generate.hpp"
#include "sim/model/loaders/job.hpp"
#include "sim/ring/protocol.hpp"

namespace lockstep::fuzz {

enum class Part { planner, resume, sessions, ring };
constexpr auto names_of(Part /*any*/) { return names("planner", "resume", "sessions", "ring"); }

/// It replaces one of the four things below.
struct Mutant {
  std::string_view name;
  Part part;
  std::string_view about;

  const Strategy* planner = nullptr;
  Remainder (*resume)(const Job&, std::vector<CheckpointKey>) = nullptr;
  std::unique_ptr<ring::RingProtocol> (*protocol)(const ring::Ring&) = nullptr;

  /// Changes what the job really does, while it is held to what its scenario says.
  void (*rewrite)(Scenario&) = nullptr;
};

const std::vector<Mutant>& all_mutants();

const Mutant& mutant_named(std::string_view name);

std::vector<Mutant> planner_mutants();
std::vector<Mutant> run_mutants();
std::vector<Mutant> ring_mutants();

/// The planner that the planner mutants are changes to. It must break no promise.
const Strategy& unmutated_planner();

}  // namespace lockstep::fuzz
