// What the ranks of one attempt are told. probe/channel.py has the same fields.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/referee/launch/launch.hpp"

namespace lockstep::referee {

/// A rare event that has been placed.
struct Strike {
  Injection injection;
  bool trains = true;  ///< Its batch is one of training.

  // For an unreadable file: where that batch is fetched.
  Count loader = 0;
  Count worker = 0;
  Count fetch = 0;
  bool is_in_worker = false;
};

/// The batches of a training loader that are fetched, and never given to the loop.
struct Skip {
  Count loader = 0;
  Count batches = 0;
};

struct Start {
  std::optional<Count> limit() const { return kill_after ? kill_after : max_steps; }

  Shape shape;
  Shape asked;
  Count seed = 0;
  std::vector<std::string> more_args;
  std::filesystem::path folder;  ///< Where the ranks log their passes and their output.
  std::filesystem::path job_folder;
  EnumSet<Fidelity> fidelities;
  std::vector<Count> whole_loaders;

  Count restart = 0;
  std::optional<Count> kill_after;
  std::optional<Count> max_steps;
  bool keeps_history = false;
  Count least_steps = 0;
  double drain_seconds = 0;
  std::optional<Skip> skip;
  std::optional<Strike> strike;

  Count reference_rows = 0;
  std::vector<Count> indexed_loaders;
  bool counts_shards = false;
};

/// A rank's variables, as its launcher would give them in a job of the rehearsal's shape.
Environment environment_of_rank(const Launch& launch, const Start& start, Count rank, int port);

/// `of_server` is the environment that the rank is forked with.
std::string orders_for(const Launch& launch, const Start& start, Count rank, int port,
                       const Environment& of_server);

}  // namespace lockstep::referee
