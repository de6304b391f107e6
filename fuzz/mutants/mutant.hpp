// Mutants are planted bugs, which show that a campaign can find their kind. None is in core.
#pragma once

#include <memory>

#include "fuzz/generators/generate.hpp"
#include "fuzz/oracles/mix_promises.hpp"
#include "fuzz/oracles/stream_chain.hpp"
#include "sim/model/loaders/job.hpp"
#include "sim/model/loops/matcher.hpp"
#include "sim/ring/protocol.hpp"

namespace lockstep::fuzz {

enum class Part {
  planner,
  resume,
  stream,
  mix,
  sessions,
  ring,
  checker,
  matcher,
  wrapper,
  trainer
};
constexpr auto names_of(Part /*any*/) {
  return names("planner", "resume", "stream", "mix", "sessions", "ring", "checker", "matcher",
               "wrapper", "trainer");
}

constexpr bool is_of_loops(Part part) { return part >= Part::checker; }

/// A mutant sets exactly one of `planner`, `resume`, `left_after`, `protocol`, `rewrite`, `loop`,
/// `matcher` and `mix`.
struct Mutant {
  std::string_view name;
  Part part;
  std::string_view about;

  const Strategy* planner = nullptr;
  Remainder (*resume)(const Job&, std::vector<CheckpointKey>) = nullptr;
  std::unique_ptr<ring::RingProtocol> (*protocol)(const ring::Ring&) = nullptr;

  /// `rewrite` edits the scenario that runs, while the oracle still judges by the original.
  void (*rewrite)(Scenario&) = nullptr;
  void (*loop)(const Scenario&, Loop&) = nullptr;
  Matcher matcher = first_parting;
  LeftAfter left_after = nullptr;
  MixArithmetic mix;
};

const std::vector<Mutant>& all_mutants();

const Mutant& mutant_named(std::string_view name);

std::vector<Mutant> planner_mutants();
std::vector<Mutant> stream_mutants();
std::vector<Mutant> mix_mutants();
std::vector<Mutant> run_mutants();
std::vector<Mutant> ring_mutants();
std::vector<Mutant> loop_mutants();

/// Each planner mutant adds one flaw to this planner, which itself must break no promise.
const Strategy& unmutated_planner();

}  // namespace lockstep::fuzz
