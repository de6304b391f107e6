// The kinds of value that scenario keys take.
#pragma once

#include <lockstep/core/ring.hpp>
#include <lockstep/core/shape.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/base/names.hpp"
#include "sim/model/datasets/data_files.hpp"

namespace lockstep::inline model {

constexpr auto names_of(Mode /*any*/) { return names("train", "eval", "predict"); }

constexpr auto names_of(RingScheme /*any*/) {
  return names("balanced", "aligned", "gloo", "openmpi", "nccl", "baidu", "ceil", "truncate");
}

enum class WrapperId {
#define WRAPPER(id, ...) id,
#include "sim/model/scenario/wrappers.def"
#undef WRAPPER
};
constexpr auto names_of(WrapperId /*any*/) {
  return std::to_array<std::string_view>({
#define WRAPPER(id, name, ...) name,
#include "sim/model/scenario/wrappers.def"  // NOLINT(readability-duplicate-include)
#undef WRAPPER
  });
}

enum class TrainerId {
#define TRAINER(id, ...) id,
#include "sim/model/scenario/trainers.def"
#undef TRAINER
};
constexpr auto names_of(TrainerId /*any*/) {
  return std::to_array<std::string_view>({
#define TRAINER(id, name, ...) name,
#include "sim/model/scenario/trainers.def"  // NOLINT(readability-duplicate-include)
#undef TRAINER
  });
}

enum class SourcePer { file, folder, entry };
constexpr auto names_of(SourcePer /*any*/) { return names("file", "folder", "entry"); }

enum class EvalCollective { none, reduce, gather };
constexpr auto names_of(EvalCollective /*any*/) { return names("none", "reduce", "gather"); }

enum class Sync { batch, step, non_ddp };
constexpr auto names_of(Sync /*any*/) { return names("batch", "step", "non-ddp"); }

enum class RowUse { once, trim, sample };
constexpr auto names_of(RowUse /*any*/) { return names("once", "trim", "sample"); }

enum class EpochEnd { none, barrier, allreduce };
constexpr auto names_of(EpochEnd /*any*/) { return names("none", "barrier", "allreduce"); }

enum class SessionCounts { off, per_worker, rank0, per_rank };
constexpr auto names_of(SessionCounts /*any*/) {
  return names("off", "per-worker", "rank0", "per-rank");
}

enum class CheckpointRule {
  consumed,
  by_name,
  first_key,
  step_count,
  fetched,
  since_resume,
  carried_over
};
constexpr auto names_of(CheckpointRule /*any*/) {
  return names("consumed", "by-name", "first-key", "step-count", "fetched", "since-resume",
               "carried-over");
}

enum class SignalReset { subtract, zero, none };
constexpr auto names_of(SignalReset /*any*/) { return names("subtract", "zero", "none"); }

enum class Fault { stall, slow_link, throttle, kill };
constexpr auto names_of(Fault /*any*/) { return names("stall", "slow-link", "throttle", "kill"); }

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

  std::optional<Count> grad_accum;
  double downtime_s = 0;

  bool states_shape() const { return world_size || num_workers || batch_size || grad_accum; }
};

/// TorchEasyRec's state: "name:start" and the last row consumed.
using CheckpointState = std::vector<std::pair<std::string, Count>>;

}  // namespace lockstep::inline model
