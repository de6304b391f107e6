#include "sim/model/scenario/codecs.hpp"

#include <cmath>
#include "sim/base/arithmetic.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/model/scenario/flags.hpp"

namespace lockstep::inline model::codec {
namespace {

/// "1000x146" is 146 entries of 1000.
void append_repeats(const KeyInfo& key, std::string_view text, std::vector<Count>& wholes) {
  const std::size_t cross = text.find('x');
  const Count whole =
      whole_number(flag_number(key, text.substr(0, cross)), key.name, key.least, key.most);
  const Count times = whole_number(parse_number(text.substr(cross + 1)),
                                   fmt::format("{}: the count after 'x'", key.name), 1, kMaxCount);
  if (static_cast<std::size_t>(times) + wholes.size() > kMaxListLength) {
    bad_input("{} has more entries than the limit of 10^7 (10000000) sources", key.name);
  }
  wholes.insert(wholes.end(), times, whole);
}

void append_wholes(const KeyInfo& key, const Value& value, std::vector<Count>& wholes) {
  const std::string* text = value.as_text();
  if (text != nullptr && text->find('x') != text->npos) {
    append_repeats(key, *text, wholes);
  } else if (const double* rows = value.as_decimal(); key.key == Key::rows && rows != nullptr &&
                                                      *rows >= 1000 && *rows < 0x1p53 &&
                                                      std::trunc(*rows) == *rows) {
    // Files give 1e6 as a decimal. One under 1000 is refused, as 1.000 may mean a thousand.
    wholes.push_back(static_cast<Count>(*rows));
  } else {
    wholes.push_back(whole_number(value, key.name, key.least, key.most));
  }
}

}  // namespace

const Array& list(const KeyInfo& key, const Value& value) {
  const Array* array = value.as_array();
  if (array == nullptr) bad_input("{}: expected a list, not {}", key.name, value.describe());
  return *array;
}

void read(const KeyInfo& key, const Value& value, bool& flag) { flag = flag_of(value, key.name); }

void read(const KeyInfo& key, const Value& value, Count& whole) {
  whole = whole_number(value, key.name, key.least, key.most);
}

void read(const KeyInfo& key, const Value& value, double& number) {
  number = decimal_number(value, key.name, static_cast<double>(key.least),
                          static_cast<double>(key.most));
}

void read(const KeyInfo& key, const Value& value, std::string& text) {
  text = text_of(value, key.name);
}

void read(const KeyInfo& key, const Value& value, std::vector<Count>& wholes) {
  wholes.clear();
  if (const Array* array = value.as_array()) {
    wholes.reserve(array->size());
    for (const Value& item : *array) append_wholes(key, item, wholes);
  } else {
    append_wholes(key, value, wholes);
  }
  if (wholes.empty()) bad_input("{} must have at least one entry", key.name);
  if (wholes.size() > kMaxListLength) {
    bad_input("{} has more entries than the limit of 10^7 (10000000) sources", key.name);
  }
}

void read(const KeyInfo& key, const Value& value, std::vector<DataEntry>& entries) {
  entries.clear();
  const auto append = [&](const Value& entry) {
    if (entry.as_array() != nullptr) return read(key, entry, entries.emplace_back());
    read(key, entry, entries.emplace_back().emplace_back());
  };
  if (const Array* array = value.as_array()) {
    for (const Value& entry : *array) append(entry);
  } else {
    append(value);
  }
  if (entries.empty() || std::ranges::any_of(entries, &DataEntry::empty)) {
    bad_input("{} must name at least one path", key.name);
  }
}

void read(const KeyInfo& key, const Value& value, BatchRun& run) {
  const Array* pair = value.as_array();
  if (pair == nullptr || pair->size() != 2) {
    bad_input("{}: expected [size, count], not {}. Two ranks look like [[[4,3],[1,1]], [[4,4]]]",
              key.name, value.describe());
  }
  run.size = whole_number((*pair)[0], fmt::format("{}: a size", key.name), 0, kMaxBatchSize);
  run.count = whole_number((*pair)[1], fmt::format("{}: a count", key.name), 0, kMaxCount);
}

void read(const KeyInfo& key, const Value& value, BatchLimit& limit) {
  const double* share = value.as_decimal();
  if (share != nullptr && *share == 1) {
    bad_input("{} of 1.0 is ambiguous: write 1 for one batch, or leave it out for all", key.name);
  }
  if (share != nullptr && *share >= 0 && *share < 1) {
    limit.share = *share;
  } else {
    read(key, value, limit.batches);
  }
}

void read(const KeyInfo& key, const Value& value, PerRank& per_rank) {
  read(key, value, per_rank.values);
}

void read(const KeyInfo& key, const Value& value, Restart& restart) {
  static constexpr auto kFields =
      names("after_steps", "world_size", "num_workers", "batch_size", "grad_accum", "downtime_s");
  if (const Object* object = value.as_object()) {
    for (const Member& member : *object) index_of("key in restarts", member.name, kFields);
  }
  const Value* after_steps = value.find("after_steps");
  if (after_steps == nullptr)
    bad_input("{}: each needs after_steps, as in [{{\"after_steps\": 4}}]", key.name);
  restart.after_steps = whole_number(*after_steps, "restarts: after_steps", 0, kMaxCount);

  const auto change = [&](Key changed) -> std::optional<Count> {
    const KeyInfo& limits = info(changed);
    const Value* given = value.find(limits.name);
    if (given == nullptr) return std::nullopt;
    return whole_number(*given, fmt::format("restarts: {}", limits.name), limits.least,
                        limits.most);
  };
  restart.world_size = change(Key::world_size);
  restart.num_workers = change(Key::num_workers);
  restart.batch_size = change(Key::batch_size);
  restart.grad_accum = change(Key::grad_accum);
  if (const Value* downtime = value.find("downtime_s"))
    restart.downtime_s = decimal_number(*downtime, "restarts: downtime_s", 0,
                                        static_cast<double>(info(Key::timeout_s).most));
}

void read(const KeyInfo& key, const Value& value, CheckpointState& state) {
  const Object* object = value.as_object();
  if (object == nullptr) {
    bad_input("{}: expected an object such as {{\"s0:0\": 99}}, not {}", key.name,
              value.describe());
  }
  state.clear();
  for (const Member& member : *object) {
    const Count* last = member.value.as_whole();
    if (last == nullptr) {
      bad_input("{}: {} must be a whole number, not {}", key.name, in_quotes(member.name),
                member.value.describe());
    }
    state.emplace_back(member.name, *last);
  }
}

Value write(const BatchRun& run) { return write(std::vector{run.size, run.count}); }

Value write(const BatchLimit& limit) {
  return limit.share ? Value(*limit.share) : Value(limit.batches);
}

Value write(const PerRank& per_rank) {
  return per_rank.values.size() == 1 ? Value(per_rank.values[0]) : write(per_rank.values);
}

Value write(const Restart& restart) {
  Object object;
  const auto add = [&](const char* name, std::optional<Count> number) {
    if (number) object.push_back({name, Value(*number)});
  };
  add("after_steps", restart.after_steps);
  add("world_size", restart.world_size);
  add("num_workers", restart.num_workers);
  add("batch_size", restart.batch_size);
  add("grad_accum", restart.grad_accum);
  if (restart.downtime_s > 0) object.push_back({"downtime_s", Value(restart.downtime_s)});
  return Value(std::move(object));
}

Value write(const CheckpointState& state) {
  Object object;
  for (const auto& [name, last] : state) object.push_back({name, Value(last)});
  return Value(std::move(object));
}

}  // namespace lockstep::inline model::codec
