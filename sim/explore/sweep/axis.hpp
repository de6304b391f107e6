// One varied key of a sweep.
#pragma once

#include <memory>

#include "sim/base/arithmetic.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::explore {

/// The name of the axis that kills the job after so many optimizer steps, and resumes it in the
/// shape of its first restart.
inline constexpr std::string_view kRestartAfter = "restart_after";

/// The values of one key. A range is stored by its bounds and is never expanded.
class Axis {
 public:
  /// Parses KEY=VALUES, where a value is A..B, A..B:STEP or whatever the key's flag takes. Throws
  /// an InputError for an invalid value, except for 0, so that a range may start there.
  Axis(std::string_view text, const Scenario& base) : Axis(&base, text) {}

  /// An axis of any name, whose values are whole numbers or else text. It has no key.
  explicit Axis(std::string_view text) : Axis(nullptr, text) {}

  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }
  const KeyInfo& key() const { return *key_; }
  bool is(Key key) const { return key_ != nullptr && key_->key == key; }
  Count size() const { return size_; }

  /// Whether the axis is a single range.
  bool is_range() const { return parts_.size() == 1 && !parts_[0].listed; }

  /// Whole numbers for `rows` are sizes of the last source.
  bool sizes_last_source() const { return is(Key::rows) && !parts_[0].listed; }

  bool places_restart() const { return is(Key::restarts) && name_ == kRestartAfter; }
  bool names_files() const { return is(Key::data) || is(Key::manifest); }

  /// Returns nothing for a value that is not a whole number.
  std::optional<Count> whole(Count index) const;

  /// The largest whole number among the values, or 0.
  Count largest() const;

  /// Returns the value as the user wrote it.
  std::string label(Count index) const;

  Value value(Count index) const;
  /// The first index that has this value, if any does.
  std::optional<Count> index_of(const Value& wanted) const;

  void apply(Count index, Scenario& scenario) const;

 private:
  struct Listed {
    std::string text;
    Value value;
    Dataset data;  ///< Set only if the axis names files.
  };

  /// A range of `count` whole numbers, or one listed value. It starts at `index` on the axis.
  struct Part {
    Count index = 0;
    Count count = 1;
    Count first = 0;
    Count step = 1;
    std::shared_ptr<const Listed> listed;

    Count at(Count on_axis) const { return first + (on_axis - index) * step; }
  };

  Axis(const Scenario* base, std::string_view text);
  Part read_any_part(std::string_view text) const;
  Part read_part(std::string_view text, const Scenario& base) const;
  Part read_range(std::string_view text) const;
  void require_valid(const Value& value) const;
  const Part& part_at(Count index) const {
    return index < parts_[0].count ? parts_[0] : find_part(index);
  }
  const Part& find_part(Count index) const;

  std::string text_;
  std::string name_;
  const KeyInfo* key_ = nullptr;
  std::vector<Part> parts_;
  Count size_ = 0;
};

/// Groups an axis's values into at most `most` equal bins, of which the last may be narrower.
struct Bins {
  Bins() = default;
  Bins(const Axis& axis, Count most);

  Count of(Count index) const { return index / width; }
  Count first(Count bin) const { return bin * width; }
  Count last(Count bin) const { return bin + 1 == count ? values - 1 : first(bin + 1) - 1; }

  Count values = 0;
  Count width = 1;
  Count count = 0;
};

}  // namespace lockstep::explore
