#include "sim/datasets/manifest_words.hpp"

#include <algorithm>

#include "sim/support/names.hpp"
#include "sim/support/text.hpp"
#include "sim/support/value.hpp"

namespace lockstep {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// Best first.
constexpr auto kNameWords = names("path", "filepath", "name", "filename", "file", "url", "uri",
                                  "shardname", "shard", "source", "table", "partition");
constexpr auto kRowWords =
    names("row", "sample", "record", "example", "line", "count", "length", "n");

/// Lower case letters and digits only, so that "Num Rows" is "num_rows".
std::string plain_word(std::string_view heading) {
  std::string word = lowercase(heading);
  std::erase_if(word, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return word;
}

/// "numrows", "rowcount" and "totalrows" all say "row".
std::string_view counted_thing(std::string_view word) {
  for (const std::string_view start : {"numberof", "noof", "num", "total", "nb", "n"}) {
    if (word.size() <= start.size() || !word.starts_with(start)) continue;
    word.remove_prefix(start.size());
    break;
  }
  if (word.size() > 5 && word.ends_with("count")) return word.substr(0, word.size() - 5);
  if (word.ends_with('s')) return word.substr(0, word.size() - 1);
  // In the singular, "row" or "line" heads a running number.
  return word == "count" || word == "length" || word == "n" ? word : "";
}

template <class Words>
std::size_t rank_in(const Words& words, std::string_view word) {
  return static_cast<std::size_t>(std::ranges::find(words, word) - words.begin());
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of(kDigits) == text.npos;
}

std::optional<Count> digits_value(std::string_view digits) {
  if (!is_digits(digits)) return {};
  const Value number = parse_number(digits);
  return number.as_whole() != nullptr ? std::optional(*number.as_whole()) : std::nullopt;
}

/// Digits in threes, or in India's twos before a last three.
std::optional<Count> grouped_value(std::string_view text) {
  const std::size_t first = text.find_first_not_of(kDigits);
  if (first == text.npos) return digits_value(text);
  if (first == 0 || first > 3 || text[0] == '0') return {};
  const std::string_view mark = text.substr(first, text.find_first_of(kDigits, first) - first);
  constexpr auto kMarks = names(",", ".", " ", "'", "_", "\u00A0", "\u202F", "\u2009", "\u2019");
  if (rank_in(kMarks, mark) == kMarks.size()) return {};
  std::string digits(text.substr(0, first));
  for (text.remove_prefix(first); !text.empty();) {
    if (!text.starts_with(mark)) return {};
    text.remove_prefix(mark.size());
    const std::size_t length = std::min(text.find_first_not_of(kDigits), text.size());
    if (length != 3 && (length != 2 || length == text.size() || mark != ",")) return {};
    digits += text.substr(0, length);
    text.remove_prefix(length);
  }
  return digits_value(digits);
}

/// Only with a digit for every place: a spreadsheet's 1.23E+06 has lost some.
std::optional<Count> scientific_value(std::string_view mantissa, std::string_view exponent) {
  if (exponent.starts_with('+')) exponent.remove_prefix(1);
  const auto places = digits_value(exponent);
  if (places && mantissa == "0") return 0;
  if (!places || mantissa.size() < 2 || mantissa[1] != '.') return {};
  const std::string_view fraction = mantissa.substr(2);
  const auto used = static_cast<std::size_t>(*places);
  if (used > fraction.size() || fraction.find_first_not_of('0', used) != fraction.npos) return {};
  return digits_value(mantissa[0] + std::string(fraction.substr(0, used)));
}

}  // namespace

bool is_total(std::string_view name) {
  if (name.find_first_of("/._") != name.npos) return false;
  const std::string word = plain_word(name);
  return word == "total" || word == "totals" || word == "grandtotal" || word == "totalrows" ||
         word == "subtotal" || word == "sum";
}

Columns find_columns(const std::vector<std::string>& headings) {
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
    const std::size_t rank = rank_in(kRowWords, counted_thing(word));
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
  if (text.starts_with('+') || text.starts_with('\'')) text.remove_prefix(1);
  if (const std::size_t e = text.find_first_of("eE"); e != text.npos) {
    return scientific_value(text.substr(0, e), text.substr(e + 1));
  }
  const std::size_t point = text.find_last_of(".,");
  if (point == text.npos) return grouped_value(text);
  const std::string_view whole = text.substr(0, point);
  const std::string_view fraction = text.substr(point + 1);
  const bool is_repeated = whole.find(text[point]) != whole.npos;
  if (const auto grouped = grouped_value(text)) {
    return text[point] == ',' || is_repeated || points_group ? grouped : std::nullopt;
  }
  const bool is_zero = !fraction.empty() && fraction.find_first_not_of('0') == fraction.npos;
  return is_zero && !is_repeated ? grouped_value(whole) : std::nullopt;
}

}  // namespace lockstep
