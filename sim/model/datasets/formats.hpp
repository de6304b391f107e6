// Tells a data file's format, and hands it to the counter for that.
#pragma once

#include <string_view>

#include "sim/model/datasets/bytes.hpp"
#include "sim/model/datasets/read_options.hpp"

namespace lockstep::inline model {

/// `json` is a plain `.json`, which is JSON Lines about as often as it is a note on other files.
enum class DataFormat { unknown, parquet, tar, json_lines, json, csv, tsv };

/// By the extension, before any for compression.
DataFormat format_by_name(std::string_view path);

inline bool is_text(DataFormat format) { return format >= DataFormat::json_lines; }

struct FileRows {
  Count rows = 0;
  /// Its first Parquet row group has no rows, or it is CSV with not even a header. `datasets`
  /// raises on such a file.
  bool begins_empty = false;
};

/// Parquet, tar and compression are known by content, and text by `name`. An InputError gives the
/// cause, and leaves it to the caller to name the file.
FileRows count_rows(Bytes& file, std::string_view name, const ReadOptions& options = {});

}  // namespace lockstep::inline model
