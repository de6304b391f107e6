// Detects a data file's format and calls the row counter for that format.
#pragma once

#include <memory>
#include <string_view>

#include "sim/model/datasets/byte_stream.hpp"
#include "sim/model/datasets/read_options.hpp"
#include "sim/model/datasets/row_scanner.hpp"

namespace lockstep::inline model {

/// `json` is a plain `.json` file, which may be JSON Lines or metadata about other files.
enum class DataFormat { unknown, parquet, arrow, tar, json_lines, json, csv, tsv };

/// Judges by the extension, ignoring a compression suffix such as `.gz`.
DataFormat format_by_name(std::string_view path);

inline bool is_text(DataFormat format) { return format >= DataFormat::json_lines; }

struct FileRows {
  Count rows = 0;
  /// The first Parquet row group is empty, or a CSV has no header. `datasets` raises on these.
  bool begins_empty = false;
};

/// Parquet, tar and compression are detected by content, and the other formats by `name`. An
/// InputError gives the cause, and leaves it to the caller to name the file.
class OpenedFile {
 public:
  OpenedFile(Bytes& file, std::string_view name, const ReadOptions& options = {});

  DataFormat format() const { return format_; }
  /// Null for Parquet and Arrow, which are not read from their start.
  RowScanner* scanner() const { return scanner_.get(); }
  FileRows count();

 private:
  Bytes& file_;
  DataFormat format_;
  bool is_blank_csv_ = false;
  std::unique_ptr<ByteStream> content_;
  std::unique_ptr<ByteStream> text_;
  std::unique_ptr<RowScanner> scanner_;
};

FileRows count_rows(Bytes& file, std::string_view name, const ReadOptions& options = {});

}  // namespace lockstep::inline model
