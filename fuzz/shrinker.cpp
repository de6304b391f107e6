#include "fuzz/shrinker.hpp"

#include <iterator>
#include <set>

#include "fuzz/recorded_choices.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::fuzz {
namespace {

using Weight = __int128_t;

/// The weight grows with every key, entry and number, so the lightest case is the easiest to read.
Weight weight_of(const Value& value) {
  Weight weight = 2;
  if (const Count* whole = value.as_whole()) weight += *whole;
  if (const Array* items = value.as_array()) {
    for (const Value& item : *items) weight += weight_of(item);
  }
  if (const Object* members = value.as_object()) {
    for (const Member& member : *members) weight += weight_of(member.value);
  }
  return weight;
}

struct Number {
  Count* value;
  Key key;
};

std::vector<Number> numbers_of(Scenario& scenario) {
  std::vector<Number> numbers{
      {&scenario.world_size, Key::world_size},         {&scenario.num_workers, Key::num_workers},
      {&scenario.batch_size, Key::batch_size},         {&scenario.grad_accum, Key::grad_accum},
      {&scenario.min_batch_size, Key::min_batch_size}, {&scenario.tile, Key::tile}};
  for (Count& rows : scenario.rows) numbers.push_back({&rows, Key::rows});
  if (scenario.mix_rows) numbers.push_back({&*scenario.mix_rows, Key::mix_rows});
  for (Restart& restart : scenario.restarts)
    numbers.push_back({&restart.after_steps, Key::restarts});
  if (scenario.elements) {
    for (Count& elements : scenario.elements->values) numbers.push_back({&elements, Key::elements});
  }
  return numbers;
}

/// This function lowers `value` while `accept` agrees. Failures often depend on a remainder, so it
/// tries the smallest values first, and then subtracts multiples of each period.
template <class Accept>
bool lower(Count value, Count least, std::initializer_list<Count> periods, Accept accept) {
  const Count start = value;
  for (Count small = least; small < std::min(value, least + 4); ++small) {
    if (accept(small)) return true;
  }
  for (const Count period : periods) {
    for (Count step = period > 0 ? (value - least) / period : 0; step > 0; step /= 2) {
      while ((value - least) / period >= step && accept(value - step * period))
        value -= step * period;
    }
  }
  return value < start;
}

class Shrinker {
 public:
  Shrinker(const Space& space, std::vector<Count> record, const StillFails& still_fails,
           Count tries)
      : space_(space), still_fails_(still_fails), tries_(tries), record_(std::move(record)) {
    RecordedChoices choices(record_);
    best_ = generate(space, choices);
    weight_ = weight_of(to_value(best_));
  }

  Scenario run() {
    while (tries_ > 0 && shrink_choices()) continue;
    while (tries_ > 0 && shrink_keys()) continue;
    return best_;
  }

 private:
  bool accept(const Scenario& candidate) {
    if (tries_ <= 0) return false;
    const Value keys = to_value(candidate);
    const Weight weight = weight_of(keys);
    if (weight >= weight_ || !tried_.insert(to_json(keys)).second) return false;
    --tries_;
    if (!still_fails_(candidate)) return false;
    best_ = candidate;
    weight_ = weight;
    return true;
  }

  template <class Edit>
  bool try_choices(Edit edit) {
    std::vector<Count> script = record_;
    edit(script);
    RecordedChoices choices(std::move(script));
    if (tries_ <= 0 || !accept(generate(space_, choices))) return false;
    record_ = choices.record();
    return true;
  }

  template <class Edit>
  bool try_keys(Edit edit) {
    if (tries_ <= 0) return false;
    Scenario candidate = best_;
    edit(candidate);
    return accept(candidate);
  }

  bool shrink_choices() {
    bool shrunk = false;
    for (std::size_t at = 0; at < record_.size(); ++at) {
      const auto from = static_cast<std::ptrdiff_t>(at);
      shrunk |= try_choices([&](auto& script) { script.resize(at); });
      if (at >= record_.size()) break;
      shrunk |= lower(record_[at], 0, {record_[at] < 64 ? 1 : record_[at] / 16}, [&](Count value) {
        return at < record_.size() && try_choices([&](auto& script) { script[at] = value; });
      });
      for (std::size_t length = 1; length <= 4 && at + length <= record_.size(); ++length) {
        shrunk |= try_choices([&](auto& script) {
          script.erase(script.begin() + from,
                       script.begin() + from + static_cast<std::ptrdiff_t>(length));
        });
      }
    }
    return shrunk;
  }

  bool shrink_keys() {
    bool shrunk = false;
    for (const Key key :
         best_.given - space_.fixed.given - KeySet{Key::strategy, Key::rows, Key::elements}) {
      shrunk |= try_keys([&](Scenario& scenario) { unset_key(scenario, key); });
    }
    if (space_.is_free(Key::rows)) shrunk |= shrink_sources();
    if (space_.is_free(Key::batches) && space_.is_free(Key::batches_by_epoch) &&
        space_.is_free(Key::world_size))
      shrunk |= shrink_listed_ranks();
    if (space_.is_free(Key::restarts)) shrunk |= shrink_restarts();
    for (std::size_t index = 0; index < numbers_of(best_).size(); ++index)
      shrunk |= lower_number(index);
    return shrunk || (space_.is_free(Key::rows) && !best_.rows.empty() && shrink_shape_with_rows());
  }

  bool lower_number(std::size_t index) {
    const Number number = numbers_of(best_)[index];
    if (!space_.is_free(number.key) || !best_.given.contains(number.key)) return false;
    const Count global_batch = best_.world_size * best_.batch_size;
    const Count least = number.key == Key::num_workers ? 1 : info(number.key).least;
    return lower(
        *number.value, least, {global_batch * best_.num_workers, global_batch, best_.world_size, 1},
        [&](Count value) {
          return try_keys([&](Scenario& scenario) { *numbers_of(scenario)[index].value = value; });
        });
  }

  /// This method tries to drop each source, or to merge it into the previous one.
  bool shrink_sources() {
    bool shrunk = false;
    for (Count source = std::ssize(best_.rows) - 1;
         source >= 0 && best_.rows.size() > 1 && !space_.fixed.given.contains(Key::sources);
         --source) {
      const auto remove = [&](bool join) {
        return try_keys([&](Scenario& scenario) {
          if (join) scenario.rows[source - 1] += scenario.rows[source];
          scenario.rows.erase(scenario.rows.begin() + source);
          if (!scenario.sources.empty()) scenario.sources.erase(scenario.sources.begin() + source);
          if (!scenario.mix_weights.empty() && space_.is_free(Key::mix_weights))
            scenario.mix_weights.erase(scenario.mix_weights.begin() + source);
        });
      };
      shrunk |= remove(false) || (source > 0 && remove(true));
    }
    return shrunk;
  }

  bool shrink_listed_ranks() {
    bool shrunk = false;
    for (Count rank = std::ssize(best_.batches_in(0)) - 1;
         rank >= 0 && best_.batches_in(0).size() > 1; --rank) {
      shrunk |= try_keys([&](Scenario& scenario) {
        unset_key(scenario, Key::world_size);
        if (!scenario.batches.empty()) scenario.batches.erase(scenario.batches.begin() + rank);
        for (JobBatches& epoch : scenario.batches_by_epoch) epoch.erase(epoch.begin() + rank);
      });
    }
    return shrunk;
  }

  bool shrink_restarts() {
    bool shrunk = false;
    for (Count index = std::ssize(best_.restarts) - 1; index >= 0; --index) {
      for (const auto change : {&Restart::world_size, &Restart::num_workers, &Restart::batch_size,
                                &Restart::grad_accum}) {
        shrunk |= try_keys([&](Scenario& scenario) { (scenario.restarts[index].*change).reset(); });
      }
      shrunk |= try_keys(
          [&](Scenario& scenario) { scenario.restarts.erase(scenario.restarts.begin() + index); });
    }
    return shrunk;
  }

  /// A smaller shape fails at other row counts, so the largest source is resized along with it.
  bool shrink_shape_with_rows() {
    constexpr Count kRowsSearched = 24;
    for (std::size_t index = 0; index < 3; ++index) {
      const Number number = numbers_of(best_)[index];
      const Count value = *number.value;
      if (!space_.is_free(number.key) || value <= 1) continue;
      for (const Count smaller : {Count{1}, Count{2}, Count{3}, value - 1}) {
        for (Count rows = 0; rows < kRowsSearched && smaller < value; ++rows) {
          const auto edit = [&](Scenario& scenario) {
            *numbers_of(scenario)[index].value = smaller;
            *std::ranges::max_element(scenario.rows) = rows;
            if (space_.is_free(Key::min_batch_size))
              scenario.min_batch_size = std::min(scenario.min_batch_size, scenario.batch_size);
          };
          if (try_keys(edit)) return true;
        }
      }
    }
    return false;
  }

  const Space& space_;
  const StillFails& still_fails_;
  Count tries_;
  std::vector<Count> record_;
  Scenario best_;
  Weight weight_;
  std::set<std::string> tried_;
};

}  // namespace

Scenario shrink(const Space& space, std::vector<Count> record, const StillFails& still_fails,
                Count tries) {
  return Shrinker(space, std::move(record), still_fails, tries).run();
}

}  // namespace lockstep::fuzz
