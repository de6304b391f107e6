#include "sim/model/datasets/manifest.hpp"

#include <algorithm>
#include <filesystem>
#include <unordered_map>

#include "sim/base/arithmetic.hpp"
#include "sim/base/error.hpp"
#include "sim/base/output_guard.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/base/value.hpp"
#include "sim/model/datasets/manifest_json.hpp"
#include "sim/model/datasets/manifest_table.hpp"

namespace lockstep::inline model {
namespace {

/// A table may also begin with a bracket, in a title or a name, so the next character decides.
bool is_json(std::string_view text) {
  text = trimmed(text);
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  return trimmed(text.substr(1)).find_first_of("\"{}[]/'") == 0;
}

std::vector<std::string> listed_twice(const std::vector<DataFile>& files) {
  std::unordered_map<std::string_view, Count> times(files.size());
  std::vector<std::string> paths;
  for (const DataFile& file : files) {
    std::string_view path = file.path;
    if (path.starts_with("./")) path.remove_prefix(2);
    if (!path.empty() && ++times[path] == 2) paths.emplace_back(path);
  }
  return paths;
}

Dataset checked(Dataset data, std::string_view origin) {
  std::vector<DataFile>& files = data.files;
  if (files.empty()) bad_input("{}: the manifest lists no files", origin);
  if (files.size() > kMaxListLength) {
    bad_input("{}: over the limit of 10^7 (10000000) sources", origin);
  }
  Count total = 0;
  for (const DataFile& file : files) {
    if (file.rows > kMaxCount - total) {
      bad_input("{}: the rows in all are over the limit of 2^63 - 1", origin);
    }
    total += file.rows;
  }
  std::ranges::stable_sort(files, {}, &DataFile::entry);
  data.listed_twice = listed_twice(files);
  return data;
}

}  // namespace

Dataset parse_manifest(std::string_view text, std::string_view origin,
                       std::string_view rows_column) {
  if (text.starts_with(kInterruptedMark) || text.starts_with(R"({"schema":1,"interrupted":true)"))
    bad_input("{}: the count that wrote it was interrupted, so it lacks files. Count again",
              origin);
  const auto parse = is_json(text) ? parse_json_manifest : parse_table_manifest;
  return checked(parse(text, origin, rows_column), origin);
}

Dataset read_manifest(const std::string& path, std::string_view rows_column) {
  require_not_output(path);
  const std::string origin = printable(path);
  std::error_code no_size;
  if (std::filesystem::file_size(path, no_size) > kMaxFileBytes && !no_size) {
    FileBytes file(path);
    PlainStream lines(file);
    if (is_nemo_manifest(lines.peek())) return checked({read_nemo_manifest(lines, origin)}, origin);
  }
  return parse_manifest(read_text_file(path), origin, rows_column);
}

}  // namespace lockstep::inline model
