#include "sim/model/datasets/manifest_columns.hpp"

#include <algorithm>

#include "sim/base/names.hpp"
#include "sim/base/text.hpp"
#include "sim/base/value.hpp"

namespace lockstep::inline model {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// The headings that can mark each column, in order of preference.
constexpr auto kNameWords = names("path", "filepath", "name", "filename", "file", "url", "uri",
                                  "shardname", "shard", "source", "table", "partition");
constexpr auto kRowWords = names("row", "sample", "record", "example", "line", "count", "n");

/// Keeps only letters and digits, in lower case, so that "Num Rows" matches "num_rows".
std::string plain_word(std::string_view heading) {
  std::string word = lowercase(heading);
  std::erase_if(word, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return word;
}

/// Reduces "numrows", "rowcount" and "totalrows" to "row".
std::string_view counted_thing(std::string_view word) {
  for (const std::string_view start : {"numberof", "noof", "num", "total", "nb", "n"}) {
    if (word.size() <= start.size() || !word.starts_with(start)) continue;
    word.remove_prefix(start.size());
    break;
  }
  if (word.size() > 5 && word.ends_with("count")) return word.substr(0, word.size() - 5);
  if (word.ends_with('s')) return word.substr(0, word.size() - 1);
  // A singular heading such as "row" or "line" marks an index, not a count.
  return word == "count" || word == "n" ? word : "";
}

template <class Words>
std::size_t rank_in(const Words& words, std::string_view word) {
  return static_cast<std::size_t>(std::ranges::find(words, word) - words.begin());
}

std::optional<Count> digits_value(std::string_view digits) {
  if (!is_digits(digits)) return {};
  const Value number = parse_number(digits);
  return number.as_whole() != nullptr ? std::optional(*number.as_whole()) : std::nullopt;
}

/// Parses digits in groups of three, with one of `marks` between the groups.
std::optional<Count> grouped_value(std::string_view text, std::span<const std::string_view> marks) {
  const std::size_t first = text.find_first_not_of(kDigits);
  if (first == text.npos) return digits_value(text);
  const std::string_view mark = text.substr(first, text.find_first_of(kDigits, first) - first);
  if (first == 0 || first > 3 || text[0] == '0' || rank_in(marks, mark) == marks.size()) return {};
  std::string digits(text.substr(0, first));
  for (text.remove_prefix(first); !text.empty(); text.remove_prefix(mark.size() + 3)) {
    if (!text.starts_with(mark) || text.size() < mark.size() + 3) return {};
    digits += text.substr(mark.size(), 3);
  }
  return digits_value(digits);
}

}  // namespace

bool is_total(std::string_view name) {
  if (name.find_first_of("/._") != name.npos) return false;
  const std::string word = plain_word(name);
  return word == "total" || word == "totals" || word == "grandtotal" || word == "totalrows" ||
         word == "subtotal" || word == "sum";
}

Columns find_columns(const std::vector<std::string>& headings, std::string_view rows_column) {
  Columns columns;
  std::size_t best_name = kNameWords.size();
  std::size_t best_rows = kRowWords.size();
  for (std::size_t i = 0; i < headings.size(); ++i) {
    const std::string word = plain_word(headings[i]);
    if (word == "entry") columns.entry = i;
    if (word == "beginsempty") columns.begins_empty = i;
    if (const std::size_t rank = rank_in(kNameWords, word); rank < best_name) {
      best_name = rank;
      columns.name = i;
    }
    const std::size_t rank = rows_column.empty() ? rank_in(kRowWords, counted_thing(word))
                             : trimmed(headings[i]) == rows_column ? 0
                                                                   : kRowWords.size();
    if (rank == best_rows && columns.rows) columns.rival_rows = i;
    if (rank < best_rows) {
      best_rows = rank;
      columns.rows = i;
      columns.rival_rows.reset();
    }
  }
  return columns;
}

std::optional<Count> written_count(std::string_view text, bool points_group) {
  text = trimmed(text);
  // Spreadsheets separate digit groups with no-break spaces.
  static constexpr auto kMarks = names(",", " ", "\u00A0", "\u202F", ".");
  const auto marks = std::span(kMarks).first(kMarks.size() - (points_group ? 0 : 1));
  if (const auto grouped = grouped_value(text, marks)) return grouped;
  // An all-zero fraction is accepted, unless its three zeros could be a group of thousands.
  const std::size_t point = text.find_last_of(".,");
  if (point == text.npos || text.find(text[point]) != point) return {};
  const std::string_view decimals = text.substr(point + 1);
  const bool is_zero = !decimals.empty() && decimals.find_first_not_of('0') == decimals.npos;
  const bool may_be_group = decimals.size() == 3 && point <= 3 && text[0] != '0';
  return is_zero && !may_be_group ? grouped_value(text.substr(0, point), marks) : std::nullopt;
}

}  // namespace lockstep::inline model
