#include "sim/model/datasets/manifest_json.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "sim/base/arithmetic.hpp"
#include "sim/base/error.hpp"
#include "sim/base/json.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/model/datasets/manifest_columns.hpp"

namespace lockstep::inline model {
namespace {

constexpr auto kMaxIndex = static_cast<Count>(kMaxListLength) - 1;

/// Counts that passed through pandas or a spreadsheet come as 1200.0 or "1200".
Count count_in(const Member& member, std::string_view origin, Count max = kMaxCount) {
  std::optional<Count> count;
  const double* decimal = member.value.as_decimal();
  if (const Count* whole = member.value.as_whole()) count = *whole;
  if (const std::string* text = member.value.as_text()) count = written_count(*text);
  if (decimal != nullptr && std::abs(*decimal) < 0x1p53 && *decimal == std::floor(*decimal)) {
    count = static_cast<Count>(*decimal);
  }
  if (count && *count >= 0 && *count <= max) return *count;
  const std::string what = fmt::format("{}:{}: {}", origin, member.line, in_quotes(member.name));
  return count ? whole_number(Value(*count), what, 0, max)
               : whole_number(member.value, what, 0, max);
}

Columns columns_of(const Object& record, std::string_view rows_column) {
  std::vector<std::string> keys;
  keys.reserve(record.size());
  for (const Member& member : record) keys.push_back(member.name);
  return find_columns(keys, rows_column);
}

/// Adds a file of `lockstep count`, or a shard of MosaicML's index, whose name is under `raw_data`.
void add_record(const Value& record, std::string_view origin, std::string_view rows_column,
                Dataset& data) {
  const std::size_t index = data.files.size();
  const Object* members = record.as_object();
  const Columns columns = members != nullptr ? columns_of(*members, rows_column) : Columns{};
  if (members == nullptr || !columns.rows || columns.rival_rows) {
    bad_input(
        "{}: item {} must be an object with one row count, under 'rows', 'samples' or the key that "
        "--rows-column names",
        origin, index + 1);
  }
  const Value* name = columns.name ? &(*members)[*columns.name].value : nullptr;
  if (const Value* raw = record.find("raw_data")) name = raw->find("basename");
  const bool is_named = name != nullptr && name->as_text() != nullptr;
  const Count entry = columns.entry ? count_in((*members)[*columns.entry], origin, kMaxIndex) : 0;
  data.rows_column = (*members)[*columns.rows].name;
  data.files.push_back(
      {.path = is_named ? *name->as_text() : fmt::format("s{}", index),
       .rows = count_in((*members)[*columns.rows], origin),
       .entry = static_cast<std::size_t>(entry),
       .begins_empty =
           columns.begins_empty && count_in((*members)[*columns.begins_empty], origin, 1) == 1});
}

Dataset files_in(std::span<const Value> records, std::string_view origin,
                 std::string_view rows_column) {
  Dataset data;
  for (const Value& record : records) add_record(record, origin, rows_column, data);
  return data;
}

/// Loaders ignore the order of sizes.json, so files are sorted as a brace range or glob gives them.
std::vector<DataFile> sizes_in(const Object& sizes, std::string_view origin) {
  std::vector<DataFile> files;
  Count total = 0;
  for (const Member& size : sizes) {
    if (is_total(size.name)) continue;
    files.push_back({size.name, count_in(size, origin)});
    total = saturating_add(total, files.back().rows);
  }
  for (const Member& size : sizes) {
    if (!is_total(size.name) || count_in(size, origin) == total) continue;
    bad_input("{}:{}: {} is {}, but the files add up to {}", origin, size.line,
              in_quotes(size.name), size.value.describe(), total);
  }
  const bool is_range = std::ranges::all_of(files, [&](const DataFile& file) {
    return without_digits(file.path) == without_digits(files[0].path);
  });
  std::ranges::sort(files, {}, [&](const DataFile& file) {
    return std::pair(is_range ? file.path.size() : 0, std::string_view(file.path));
  });
  return files;
}

Dataset files_in_document(const Value& root, std::string_view origin,
                          std::string_view rows_column) {
  if (const Array* records = root.as_array()) return files_in(*records, origin, rows_column);
  for (const std::string_view key : {"files", "shards", "shardlist"}) {
    const Value* list = root.find(key);
    if (list == nullptr || list->as_array() == nullptr) continue;
    if (const Value* schema = root.find("schema"); schema != nullptr && key == "files") {
      whole_number(*schema, fmt::format("{}: schema", origin), 1, 1);
    }
    return files_in(*list->as_array(), origin, rows_column);
  }
  const Object& members = *root.as_object();
  const Columns columns = columns_of(members, rows_column);
  if (columns.name && members[*columns.name].value.as_text() != nullptr) {
    return files_in({&root, 1}, origin, rows_column);
  }
  return {sizes_in(members, origin)};
}

/// Calls visit(record, line number) for each line that is not blank.
template <class Visit>
void for_each_record(ByteStream& text, std::string_view origin, Visit visit) {
  std::string line;
  for (Count number = 1; !text.peek().empty(); ++number) {
    line.clear();
    for (bool ended = false; !ended && !text.peek().empty();) {
      const std::string_view piece = text.peek();
      const std::size_t end = piece.find('\n');
      ended = end != piece.npos;
      line += piece.substr(0, end);
      text.drop(ended ? end + 1 : piece.size());
      if (line.size() > kMaxFileBytes) {
        bad_input("{}:{}: the line is over the limit of 256 MiB", origin, number);
      }
    }
    if (!trimmed(line).empty()) visit(parse_json(line, origin, number), number);
  }
}

}  // namespace

bool is_nemo_manifest(std::string_view head) {
  head = trimmed(head);
  const std::string_view line = head.substr(0, head.find('\n'));
  const auto has = [&](std::string_view key) { return line.find(key) != line.npos; };
  const bool has_counts = has("\"rows\"") || has("\"samples\"");
  return line.starts_with('{') &&
         (has("\"audio_filepath\"") || (has("\"shard_id\"") && !has_counts));
}

std::vector<DataFile> read_nemo_manifest(ByteStream& text, std::string_view origin) {
  std::map<Count, Count> rows;
  for_each_record(text, origin, [&](const Value& record, Count line) {
    if (record.find("shard_id") == nullptr) {
      bad_input("{}:{}: no shard_id; the rows of an untarred manifest are counted by --data",
                origin, line);
    }
    const auto id = std::ranges::find(*record.as_object(), "shard_id", &Member::name);
    ++rows[count_in(*id, origin, kMaxIndex)];
  });
  std::vector<DataFile> files;
  if (rows.empty()) return files;
  // A shard that no line mentions is still assigned to a rank, and yields nothing.
  for (Count id = rows.begin()->first; id <= rows.rbegin()->first; ++id) {
    const auto found = rows.find(id);
    files.push_back({fmt::format("audio_{}.tar", id), found != rows.end() ? found->second : 0});
  }
  return files;
}

Dataset parse_json_manifest(std::string_view text, std::string_view origin,
                            std::string_view rows_column) {
  MemoryBytes bytes(text);
  PlainStream lines(bytes);
  if (is_nemo_manifest(text)) return {read_nemo_manifest(lines, origin)};
  if (!is_json_lines(text)) return files_in_document(parse_json(text, origin), origin, rows_column);
  Dataset data;
  for_each_record(lines, origin, [&](const Value& record, Count /*line*/) {
    add_record(record, origin, rows_column, data);
  });
  return data;
}

}  // namespace lockstep::inline model
