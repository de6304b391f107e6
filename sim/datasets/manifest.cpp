#include "sim/datasets/manifest.hpp"

#include <algorithm>
#include <filesystem>

#include "sim/datasets/manifest_json.hpp"
#include "sim/datasets/manifest_table.hpp"
#include "sim/support/arithmetic.hpp"
#include "sim/support/error.hpp"
#include "sim/support/output_guard.hpp"
#include "sim/support/text.hpp"
#include "sim/support/text_file.hpp"
#include "sim/support/value.hpp"

namespace lockstep {
namespace {

/// A table may begin with a bracket too, in a title or a name.
bool is_json(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with("// ") || text.starts_with("```json")) return true;
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  return trimmed(text.substr(1)).find_first_of("\"{}[]/'") == 0;
}

std::vector<DataFile> checked(std::vector<DataFile> files, std::string_view origin) {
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
  return files;
}

}  // namespace

std::vector<DataFile> parse_manifest(std::string_view text, std::string_view origin) {
  if (text.find('\0') != text.npos) {
    bad_input("{}: a manifest is CSV or JSON text, but this holds zero bytes", origin);
  }
  return checked(
      is_json(text) ? parse_json_manifest(text, origin) : parse_table_manifest(text, origin),
      origin);
}

std::vector<DataFile> read_manifest(const std::string& path) {
  require_not_output(path);
  const std::string origin = printable(path);
  std::error_code no_size;
  if (std::filesystem::file_size(path, no_size) > kMaxFileBytes && !no_size) {
    FileBytes file(path);
    PlainStream lines(file);
    if (is_nemo_manifest(lines.peek())) return checked(read_nemo_manifest(lines, origin), origin);
  }
  return parse_manifest(read_text_file(path), origin);
}

}  // namespace lockstep
