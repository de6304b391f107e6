// Planted defects, to prove that a campaign finds their kind. None of this is in core.
#pragma once

#include <memory>

#include "fuzz/generators/generate.hpp"
#include "sim/ring/protocol.hpp"
#include "sim/strategies/job.hpp"

namespace lockstep {

enum class Part { planner, resume, sessions, ring };
template <>
inline constexpr auto kNames<Part> = names("planner", "resume", "sessions", "ring");

/// It replaces one of the four things below.
struct Mutant {
  std::string_view name;
  Part part;
  std::string_view about;

  const Strategy* planner = nullptr;
  Remainder (*resume)(const Job&, std::vector<CheckpointKey>) = nullptr;
  std::unique_ptr<RingProtocol> (*protocol)(const Ring&) = nullptr;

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

}  // namespace lockstep
