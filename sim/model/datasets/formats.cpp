#include "sim/model/datasets/formats.hpp"

#include <algorithm>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/base/names.hpp"
#include "sim/base/text.hpp"
#include "sim/model/datasets/compression.hpp"
#include "sim/model/datasets/csv.hpp"
#include "sim/model/datasets/folders.hpp"
#include "sim/model/datasets/json_lines.hpp"
#include "sim/model/datasets/parquet.hpp"
#include "sim/model/datasets/webdataset.hpp"

namespace lockstep::inline model {
namespace {

constexpr auto kCompressed = names(".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd", ".lz4");

constexpr std::pair<std::string_view, DataFormat> kExtensions[] = {
    {".parquet", DataFormat::parquet},   {".parq", DataFormat::parquet},
    {".pq", DataFormat::parquet},        {".tar", DataFormat::tar},
    {".tgz", DataFormat::tar},           {".tbz2", DataFormat::tar},
    {".txz", DataFormat::tar},           {".jsonl", DataFormat::json_lines},
    {".ndjson", DataFormat::json_lines}, {".json", DataFormat::json},
    {".csv", DataFormat::csv},           {".tsv", DataFormat::tsv},
    {".arrow", DataFormat::arrow},
};

std::string_view extension(std::string_view name) {
  return name.substr(std::min(name.rfind('.'), name.size()));
}

bool is_named_compressed(std::string_view name) {
  return std::ranges::count(kCompressed, lowercase(extension(name))) > 0;
}

/// Another extension is overruled only by magic bytes at both ends: a CSV may begin with "PARENT".
bool is_parquet(Bytes& file, DataFormat named) {
  if (named == DataFormat::parquet) return true;
  return starts_like_parquet(file) && (named == DataFormat::unknown || ends_like_parquet(file));
}

[[noreturn]] void unknown_format(std::string_view name) {
  if (name.ends_with(".toml")) {
    bad_input("this is a scenario file, not data; put scenario files first, before --data");
  }
  if (name.find(".mds") != name.npos) {
    bad_input("MosaicML shards are counted from their index: give index.json to --manifest");
  }
  bad_input(
      "not a Parquet or tar file, and not named .jsonl, .csv or .tsv; give the rows of other "
      "formats with --manifest");
}

}  // namespace

DataFormat format_by_name(std::string_view path) {
  std::string_view name = last_name(path);
  const bool is_compressed = is_named_compressed(name);
  if (is_compressed) name.remove_suffix(extension(name).size());
  const std::string ending = lowercase(extension(name));
  for (const auto& [known, format] : kExtensions) {
    if (ending != known) continue;
    return is_compressed && format == DataFormat::json ? DataFormat::json_lines : format;
  }
  return DataFormat::unknown;
}

OpenedFile::OpenedFile(Bytes& file, std::string_view name, const ReadOptions& options)
    : file_(file), format_(format_by_name(name)) {
  if (is_parquet(file, format_)) format_ = DataFormat::parquet;
  if (format_ == DataFormat::parquet || format_ == DataFormat::arrow) return;
  content_ = decompressed(file);
  const bool is_compressed = content_ != nullptr;
  if (!is_compressed) content_ = std::make_unique<PlainStream>(file);
  if (format_ == DataFormat::tar || starts_like_tar(content_->peek())) {
    format_ = DataFormat::tar;
    scanner_ = scan_webdataset(*content_);
    return;
  }
  if (format_ == DataFormat::unknown) {
    if (file.size() == 0) bad_input("the file is empty, and its name does not tell its format");
    unknown_format(last_name(name));
  }
  if (!is_compressed && is_named_compressed(name))
    bad_input("the file is truncated or misnamed: it does not begin as compressed data does");
  if (content_->peek().starts_with("PK\x03\x04"))
    bad_input("this is a zip file or a workbook, not text");
  text_ = std::make_unique<TextStream>(*content_);
  if (format_ == DataFormat::csv || format_ == DataFormat::tsv) {
    is_blank_csv_ = trimmed(text_->peek()).empty();
    scanner_ = scan_csv(*text_, format_ == DataFormat::csv ? ',' : '\t', options);
    return;
  }
  format_ = DataFormat::json_lines;
  const bool is_plain_json = (lowercase(last_name(name)) + ".").find(".json.") != name.npos;
  scanner_ = scan_json_lines(*text_, is_plain_json);
}

FileRows OpenedFile::count() {
  if (format_ == DataFormat::parquet) return parquet_rows(file_);
  if (format_ == DataFormat::arrow)
    bad_input(
        "the program cannot read Arrow files. In Python, lockstep.count(FOLDER, out='rows.csv') "
        "writes a manifest for --manifest");
  while (scanner_->advance()) continue;
  return {scanner_->rows, is_blank_csv_ && scanner_->rows == 0};
}

FileRows count_rows(Bytes& file, std::string_view name, const ReadOptions& options) {
  return OpenedFile(file, name, options).count();
}

}  // namespace lockstep::inline model
