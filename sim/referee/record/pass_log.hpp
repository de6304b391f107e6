// What one rank logged about one pass over a loader.
#pragma once

#include <filesystem>
#include <istream>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sim/referee/record/events.hpp"

namespace lockstep::referee {

struct LoggedBatch {
  Count size = 0;
  Count worker = 0;
  std::vector<Count> indices;              ///< Of a map-style dataset, beneath any Subset.
  std::vector<std::vector<Count>> fields;  ///< For each row, a hash of each of its fields.
  std::optional<Count> step;  ///< If a model was run on it, the optimizer steps taken by then.
  Count number_in_job = 0;    ///< Among all the batches that reached a model on this rank, from 1.
  /// If this stands for the middle of a short pass, its batches. It then has no fields.
  Count left_out = 0;
  bool opens_file = false;

  Count rows() const { return indices.empty() ? std::ssize(fields) : std::ssize(indices); }
};

/// What was seen to happen to the results of an evaluation's last batch.
struct Cuts {
  bool is_trimmed = false;  ///< By `gather_for_metrics`.
  std::vector<Count> own;   ///< The rows that were cut or masked, each time, before any gather.
  std::vector<Count> gathered;
  std::vector<Count> kept;    ///< The ends of slices that were too far off to cut anything.
  Count own_leave_torch = 0;  ///< The most rows that became lists or arrays at once.
  Count gathered_leave_torch = 0;
  bool gathers_objects = false;
};

/// The loader's own settings.
struct LoaderSettings {
  /// Where the script made it, and which of the loaders made there it is.
  std::pair<Count, Count> id;
  std::vector<std::string> strategy;  ///< The strategy that it looks like, and perhaps a variant.
  Count workers = 0;
  std::optional<Count> batch_size;
  std::optional<Count> length;     ///< In batches, if the script or its trainer asked for it.
  std::optional<Count> total;      ///< The length of a map-style dataset.
  std::optional<Count> selection;  ///< A hash of the indices of its Subsets.
  std::vector<Count> shards;       ///< The rows of each, if a reference run counted them.
  bool is_stream = false;
  bool drops_last = false;
  bool replaces = false;  ///< It draws rows with replacement.
  bool shuffles = false;
  bool shuffles_shards = false;
  bool reads_all = false;   ///< A DistributedSampler is over the whole dataset.
  bool dispatches = false;  ///< Rank 0 fetches, and logs, the rows of all ranks.

  /// Whether a sampler or a wrapper that `check` knows deals the rows out to the ranks.
  bool has_distributed_sampler() const {
    return strategy.size() > 1 || (!strategy.empty() && strategy[0].starts_with("exact"));
  }
};

struct PassLog {
  std::filesystem::path file;
  Count rank = 0;
  Place place;
  LoaderSettings loader;

  Count began_at = 0;  ///< In optimizer steps, as are the next two.
  Count first_step = 0;
  Count last_step = 0;
  Count delivered = 0;
  Count used = 0;
  Count in_first_step = 0;  ///< The batches that the first optimizer step used.
  Count last_used = -1;     ///< The number of the last batch that was.
  bool skips_first = false;
  bool trains = false;
  bool ended = false;
  bool is_drained = false;           ///< The rehearsal stopped the loop, and read on without it.
  bool is_called_after_end = false;  ///< A model was run after the end, on no batch of its own.
  bool stopped_together = false;
  Count left_out = 0;               ///< The batches that a short pass lacks.
  std::optional<Count> before_gap;  ///< The batches before those, if it has a gap.
  std::string epoch_end;            ///< The first collective of the script's own that followed it.
  Cuts cuts;

  // These are of a reference run.
  Count redrawn = 0;             ///< The rows that the sampler did not give again in another epoch.
  bool is_for_one_rank = false;  ///< The job had several, and the sampler was made again for one.

  // These are read only with the rows.
  std::vector<LoggedBatch> batches;
  std::optional<Count> data;  ///< A hash that is equal where map-style datasets are.
  bool draws = false;         ///< Fetching a batch draws random numbers.

  /// Whether the loader ran out, or the loop stopped at its length.
  bool is_over() const { return ended || delivered == loader.length; }
  /// Whether the script holds one batch back, and gives the model a copy. Each forward pass has
  /// then been logged for the batch after its own, and the last for none.
  bool lags() const { return ended && is_called_after_end && skips_first && used + 1 == delivered; }
  /// The number, from 1, that a batch of a short pass has in the whole one.
  Count real_batch(Count number) const {
    return before_gap && number > *before_gap ? number + left_out : number;
  }
  Count rows() const;
  Count used_rows() const;
  /// The batches that the loop got, as opposed to those that were only fetched ahead for it.
  std::span<const LoggedBatch> batches_handed() const;
};

/// `left_out` has the indices of the middle of a short pass.
PassLog read_pass_log(std::istream& lines, bool with_rows, std::vector<Count> left_out = {});
PassLog read_pass_log(const std::filesystem::path& file, bool with_rows);

}  // namespace lockstep::referee
