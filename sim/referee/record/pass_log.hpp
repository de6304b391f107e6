// What one rank logged about one pass over a loader.
#pragma once

#include <filesystem>
#include <istream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/referee/record/record.hpp"

namespace lockstep::referee {

struct LoggedBatch {
  Count size = 0;
  Count worker = 0;
  std::vector<Count> indices;              ///< Of a map-style dataset, beneath any Subset.
  std::vector<std::vector<Count>> fields;  ///< For each row, a hash of each of its fields.
  std::optional<Count> step;  ///< If a model was run on it, the optimizer steps taken by then.

  std::size_t rows() const { return indices.empty() ? fields.size() : indices.size(); }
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
  /// It lists each row several times running, as for repeated augmentation, so that ranks share
  /// rows.
  bool repeats_in_place = false;
  bool shuffles = false;
  bool shuffles_shards = false;
  bool reads_all = false;   ///< A DistributedSampler is over the whole dataset.
  bool dispatches = false;  ///< Rank 0 fetches, and logs, the rows of all ranks.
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
  bool is_exact = true;     ///< Every use was of a batch's own tensors.
  bool trains = false;
  bool ended = false;
  bool is_trimmed = false;  ///< The script cut the padding from its results.
  std::string epoch_end;    ///< The first collective of the script's own that followed it.

  // Only read_rows fills these.
  std::vector<LoggedBatch> batches;
  std::optional<Count> data;  ///< A hash that is equal where map-style datasets are.

  /// Whether the loader ran out, or the loop stopped at its length.
  bool is_over() const { return ended || delivered == loader.length; }
};

PassLog read_pass_log(std::istream& lines, bool with_rows);
PassLog read_pass_log(const std::filesystem::path& file, bool with_rows);

}  // namespace lockstep::referee
