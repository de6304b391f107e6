// Records of a job that are written by hand, for the tests of the referee's judges.
#pragma once

#include <string>
#include <vector>

#include "sim/referee/record/attempt_record.hpp"
#include "sim/referee/record/script_pass.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::test {

/// Ranks that have started, and share the groups 0 and 1. Rank r is the process 100 + r.
struct Ranks {
  explicit Ranks(Count world_size = 2, bool on_nccl = false);

  /// An all-reduce unless it has a kind. Returns its number.
  Count issue(Count rank, referee::Operation operation = {});
  void all_issue(const referee::Operation& operation = {});
  void finish();

  /// Gives each rank one set of weights. A wrapper says that all ranks hold the same.
  void declare_weights(const std::string& wrapper = "DDP");
  /// One optimizer step, after which each rank's weights have that checksum.
  void step(const std::vector<referee::Checksum>& sums, const std::vector<double>& rates = {});

  void use_file(Count rank, referee::FileUse::Action action, const std::string& path,
                const std::string& to = "");

  /// A message of the probe, with single quotes for double ones.
  void say(std::string message);

  referee::AttemptRecord record;
  Count issued = 0;
};

/// The numbers from `first`, by `stride`, that are under `end`.
std::vector<Count> every(Count first, Count end, Count stride = 1);

/// A whole pass over one indexed dataset of `total` rows. Each rank uses these rows in batches of
/// 2, and takes a step after each.
referee::ScriptPass pass_over(Count total, const std::vector<std::vector<Count>>& rows,
                              Mode mode = Mode::train);

/// Each finding as "error:id", then "allows:id" and "?reason".
std::string said(const referee::Conclusions& conclusions);

}  // namespace lockstep::test
