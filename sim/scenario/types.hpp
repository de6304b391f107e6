// The kinds of value that scenario keys take.
#pragma once

#include <lockstep/core/ring.hpp>
#include <lockstep/core/shape.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/datasets/data_files.hpp"
#include "sim/support/names.hpp"

namespace lockstep {

template <>
inline constexpr auto kNames<Mode> = names("train", "eval", "predict");

template <>
inline constexpr auto kNames<RingScheme> =
    names("balanced", "aligned", "gloo", "openmpi", "nccl", "baidu", "ceil", "truncate");

enum class Sync { batch, step, non_ddp };
template <>
inline constexpr auto kNames<Sync> = names("batch", "step", "non-ddp");

enum class RowUse { once, trim, sample };
template <>
inline constexpr auto kNames<RowUse> = names("once", "trim", "sample");

enum class EpochEnd { none, barrier, allreduce };
template <>
inline constexpr auto kNames<EpochEnd> = names("none", "barrier", "allreduce");

enum class SessionCounts { off, per_worker, rank0, per_rank };
template <>
inline constexpr auto kNames<SessionCounts> = names("off", "per-worker", "rank0", "per-rank");

enum class CheckpointRule {
  consumed,
  by_name,
  first_key,
  step_count,
  fetched,
  since_resume,
  carried_over
};
template <>
inline constexpr auto kNames<CheckpointRule> = names(
    "consumed", "by-name", "first-key", "step-count", "fetched", "since-resume", "carried-over");

enum class SignalReset { subtract, zero, none };
template <>
inline constexpr auto kNames<SignalReset> = names("subtract", "zero", "none");

enum class Fault { stall, slow_link, throttle, kill };
template <>
inline constexpr auto kNames<Fault> = names("stall", "slow-link", "throttle", "kill");

/// `count` batches in a row, each of `size` rows.
struct BatchRun {
  Count size = 0;
  Count count = 0;

  friend bool operator==(const BatchRun&, const BatchRun&) = default;
};
using BatchSizes = std::vector<BatchRun>;
using JobBatches = std::vector<BatchSizes>;

/// One number for all ranks, or one for each.
struct PerRank {
  std::vector<Count> values;

  Count of(Count rank) const { return values[values.size() == 1 ? 0 : rank]; }
};

/// A number of batches, or else a share of the declared steps.
struct BatchLimit {
  Count batches = 0;
  std::optional<double> share;
};

struct Restart {
  Count after_steps = 0;
  std::optional<Count> world_size;
  std::optional<Count> num_workers;
  std::optional<Count> batch_size;

  bool states_shape() const { return world_size || num_workers || batch_size; }
};

/// TorchEasyRec's state: "name:start" and the last row consumed.
using CheckpointState = std::vector<std::pair<std::string, Count>>;

}  // namespace lockstep
