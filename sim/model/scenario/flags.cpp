#include "sim/model/scenario/flags.hpp"

#include <fmt/format.h>

#include "sim/base/json.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"
#include "sim/model/scenario/row_counts.hpp"

namespace lockstep::inline model {
namespace {

template <class Convert>
Value split_list(std::string_view text, Convert convert) {
  Array array;
  for (const std::string_view part : split(text, ',')) array.push_back(convert(part));
  return Value(std::move(array));
}

std::string wholes_text(const Array& wholes) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < wholes.size();) {
    const Count whole = *wholes[i].as_whole();
    std::size_t times = 1;
    while (i + times < wholes.size() && *wholes[i + times].as_whole() == whole) ++times;
    if (times < 3) times = 1;
    parts.push_back(times == 1 ? std::to_string(whole) : fmt::format("{}x{}", whole, times));
    i += times;
  }
  return fmt::format("{}", fmt::join(parts, ","));
}

/// Joins the names with commas, or writes JSON if that would not parse back to the same names.
std::string words_text(const Value& words) {
  std::vector<std::string_view> parts;
  for (const Value& word : *words.as_array()) {
    const std::string& text = *word.as_text();
    if (text.empty() || text.find_first_of(",[") != text.npos || text[0] == '-' ||
        printable(text) != text) {
      return to_json(words);
    }
    parts.push_back(text);
  }
  return parts.empty() ? "[]" : fmt::format("{}", fmt::join(parts, ","));
}

}  // namespace

std::string flag_name(const KeyInfo& key) {
  std::string name = fmt::format("--{}", key.name);
  std::ranges::replace(name, '_', '-');
  return name;
}

Value flag_number(const KeyInfo& key, std::string_view text) {
  const bool counts_rows = key.key == Key::rows || key.key == Key::mix_rows;
  return counts_rows ? parse_row_count(text) : parse_number(text);
}

void set_flag(Scenario& scenario, const KeyInfo& key, std::string_view text) {
  if (key.key == Key::rows) refuse_ambiguous_rows(text);
  set_key(scenario, key, flag_value(key, text));
  if (key.key == Key::rows)
    scenario.data_notes.rows_look_like_one_number = grouping_of(text) == Grouping::likely_sources;
}

Value flag_value(const KeyInfo& key, std::string_view text) {
  const bool is_json_list = text.starts_with('[');
  switch (key.syntax) {
    case Syntax::boolean:
      return text == "true" || text == "false" ? Value(text == "true") : Value(text);
    case Syntax::whole:
    case Syntax::number: return flag_number(key, text);
    case Syntax::word:
    case Syntax::paths: return Value(text);
    case Syntax::wholes:
    case Syntax::numbers:
      if (is_json_list) break;
      return split_list(text,
                        [&](std::string_view part) { return flag_number(key, trimmed(part)); });
    case Syntax::words:
      if (is_json_list) break;
      return split_list(text, [](std::string_view part) { return Value(part); });
    case Syntax::json: break;
  }
  return parse_json(text, flag_name(key));
}

std::vector<std::string> to_flags(const Scenario& scenario, Key key) {
  const KeyInfo& about = info(key);
  const std::string flag = flag_name(about);
  const Value value = about.write(scenario);
  if (value.is_null()) return {};
  if (const bool* on = value.as_bool()) return {*on ? flag : "--no-" + flag.substr(2)};
  if (const std::string* text = value.as_text()) return {flag, *text};
  if (about.syntax == Syntax::words) return {flag, words_text(value)};
  if (about.syntax == Syntax::wholes && value.as_array() != nullptr) {
    std::string list = wholes_text(*value.as_array());
    if (key != Key::rows || grouping_of(list) != Grouping::ambiguous) return {flag, list};
  }
  const std::string json = to_json(value);
  const bool drops_brackets = about.syntax == Syntax::numbers && json != "[]";
  return {flag, drops_brackets ? json.substr(1, json.size() - 2) : json};
}

std::vector<std::string> to_flags(const Scenario& scenario) {
  std::vector<std::string> flags;
  for (const Key key : scenario.given) {
    for (std::string& word : to_flags(scenario, key)) flags.push_back(std::move(word));
  }
  return flags;
}

}  // namespace lockstep::inline model
