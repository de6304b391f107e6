#include "sim/explore/sweep/axis.hpp"

#include "sim/base/error.hpp"
#include "sim/base/json.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"
#include "sim/model/loaders/strategy.hpp"
#include "sim/model/scenario/flags.hpp"
#include "sim/model/scenario/reading.hpp"

namespace lockstep::explore {
namespace {

constexpr KeySet kReadingKeys{Key::rows_column, Key::csv_separator, Key::csv_header};

/// Splits at the commas that are outside JSON's brackets and strings.
std::vector<std::string_view> split_values(std::string_view text) {
  std::vector<std::string_view> values;
  std::size_t start = 0;
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (quoted) {
      if (letter == '\\') ++i;
      quoted = letter != '"';
    } else if (letter == '"') {
      quoted = depth > 0 || i == start;
    } else if (letter == '[' || letter == '{') {
      ++depth;
    } else if (letter == ']' || letter == '}') {
      --depth;
    } else if (letter == ',' && depth == 0) {
      values.push_back(trimmed(text.substr(start, i - start)));
      start = i + 1;
    }
  }
  values.push_back(trimmed(text.substr(start)));
  return values;
}

bool takes_numbers(const KeyInfo& key) {
  return key.syntax == Syntax::whole || key.syntax == Syntax::number ||
         key.syntax == Syntax::wholes;
}

Value listed_value(const KeyInfo& key, std::string_view text) {
  const bool can_be_unset = key.write(Scenario{}).is_null();
  return text == "null" && can_be_unset ? Value() : flag_value(key, text);
}

}  // namespace

Axis::Axis(const Scenario* base, std::string_view text) : text_(text) {
  try {
    const std::size_t equals = text.find('=');
    if (equals == text.npos) bad_input("expected KEY=VALUES, such as world_size=1..8");
    name_ = trimmed(text.substr(0, equals));
    std::ranges::replace(name_, '-', '_');
    if (base != nullptr) key_ = name_ == kRestartAfter ? &info(Key::restarts) : &key_named(name_);
    if (key_ != nullptr && kReadingKeys.contains(key_->key))
      bad_input("files are read once, so {} cannot vary", name_);
    for (const std::string_view value : split_values(text.substr(equals + 1))) {
      Part& part =
          parts_.emplace_back(base != nullptr ? read_part(value, *base) : read_any_part(value));
      part.index = size_;
      if (__builtin_add_overflow(size_, part.count, &size_))
        bad_input("the values are over the limit of 2^63 - 1");
      if (is(Key::rows) && !part.listed != sizes_last_source())
        bad_input("give sizes of the last source, or whole lists, but not both");
    }
  } catch (const InputError& error) {
    bad_input("--vary {}: {}", in_quotes(text), error.what());
  }
}

Axis::Part Axis::read_any_part(std::string_view text) const {
  if (text.empty()) bad_input("a value of {} is missing", name_);
  if (const std::size_t dots = text.find("..");
      dots != text.npos && dots > 0 && is_digits(text.substr(0, dots)))
    return read_range(text);
  // Digits such as 007 are a name, and the script must get them as they are.
  if (const Value number = parse_number(text);
      number.as_whole() != nullptr && *number.as_whole() >= 0 && to_json(number) == text)
    return {.first = *number.as_whole()};
  const std::string label =
      text.starts_with('"') ? text_of(parse_json(text, name_), name_) : std::string(text);
  return {.listed = std::make_shared<const Listed>(Listed{label})};
}

Axis::Part Axis::read_part(std::string_view text, const Scenario& base) const {
  if (text.empty()) bad_input("a value of {} is missing", key_->name);
  if (places_restart()) {
    return text.find("..") != text.npos
               ? read_range(text)
               : Part{.first = whole_number(parse_number(text), name_, 0, kMaxCount)};
  }
  if (takes_numbers(*key_)) {
    if (text.find("..") != text.npos) return read_range(text);
    if (const Value number = flag_number(*key_, text); number.as_whole() != nullptr) {
      require_valid(number);
      return {.first = *number.as_whole()};
    }
  }
  Listed listed{std::string(text), listed_value(*key_, text)};
  require_valid(listed.value);
  if (key_->key == Key::strategy) strategy_named(text);
  if (names_files()) {
    Scenario counted;
    for (const Key key : base.given& kReadingKeys) info(key).copy(base, counted.set(key));
    set_key(counted, *key_, listed.value);
    listed.data = read_dataset(counted, "");
  }
  return {.listed = std::make_shared<const Listed>(std::move(listed))};
}

Axis::Part Axis::read_range(std::string_view text) const {
  const std::size_t dots = text.find("..");
  const std::size_t colon = text.find(':', dots);
  const auto read = [&](std::string_view digits, std::string_view what, Count least) {
    return whole_number(key_ != nullptr ? flag_number(*key_, digits) : parse_number(digits), what,
                        least, kMaxCount);
  };
  const Count first = read(text.substr(0, dots), "the start of a range", 0);
  const Count last = read(text.substr(0, colon).substr(dots + 2), "the end of a range", 0);
  const Count step = colon == text.npos ? 1 : read(text.substr(colon + 1), "the step", 1);
  if (last < first) bad_input("the range is empty, since it ends before it starts");
  const Count steps = (last - first) / step;
  if (steps == kMaxCount) bad_input("the values are over the limit of 2^63 - 1");
  require_valid(Value(first + steps * step));
  return {.count = steps + 1, .first = first, .step = step};
}

void Axis::require_valid(const Value& value) const {
  if (key_ == nullptr || places_restart() ||
      (value.as_whole() != nullptr && *value.as_whole() == 0))
    return;
  Scenario scratch;
  set_key(scratch, *key_, value);
}

const Axis::Part& Axis::find_part(Count index) const {
  return *std::prev(std::ranges::upper_bound(parts_, index, {}, &Part::index));
}

std::optional<Count> Axis::whole(Count index) const {
  const Part& part = part_at(index);
  return part.listed ? std::nullopt : std::optional(part.at(index));
}

Count Axis::largest() const {
  Count most = 0;
  for (const Part& part : parts_) most = std::max(most, part.at(part.index + part.count - 1));
  return most;
}

std::string Axis::label(Count index) const {
  const Part& part = part_at(index);
  return part.listed ? part.listed->text : std::to_string(part.at(index));
}

Value Axis::value(Count index) const {
  const Part& part = part_at(index);
  if (!part.listed) return Value(part.at(index));
  return key_ != nullptr ? listed_value(*key_, part.listed->text) : Value(part.listed->text);
}

std::optional<Count> Axis::index_of(const Value& wanted) const {
  for (const Part& part : parts_) {
    if (part.listed && to_json(value(part.index)) == to_json(wanted)) return part.index;
    if (part.listed || wanted.as_whole() == nullptr || *wanted.as_whole() < part.first) continue;
    const Count offset = *wanted.as_whole() - part.first;
    if (offset % part.step == 0 && offset / part.step < part.count)
      return part.index + offset / part.step;
  }
  return std::nullopt;
}

void Axis::apply(Count index, Scenario& scenario) const {
  const Part& part = part_at(index);
  if (sizes_last_source()) {
    scenario.rows.back() = part.at(index);
  } else if (places_restart()) {
    scenario.set(Key::restarts).restarts.resize(1);
    scenario.restarts[0].after_steps = part.at(index);
  } else if (!part.listed) {
    set_key(scenario, *key_, Value(part.at(index)));
  } else if (names_files()) {
    unset_key(scenario, Key::begins_empty);
    use_dataset(scenario, part.listed->data);
  } else {
    set_key(scenario, *key_, part.listed->value);
  }
}

Bins::Bins(const Axis& axis, Count most)
    : values(axis.size()), width(ceil_div(values, most)), count(ceil_div(values, width)) {}

}  // namespace lockstep::explore
