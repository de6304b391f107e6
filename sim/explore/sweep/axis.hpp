// One varied key of a sweep.
#pragma once

#include <memory>

#include "sim/base/arithmetic.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::explore {

/// The values of a key, of which a range is never listed.
class Axis {
 public:
  /// From KEY=VALUES, where each value is as the key's flag takes it, or is A..B or A..B:STEP.
  /// Throws an InputError for a value that no scenario could have. Only 0 is let through, as a
  /// point that is not valid, so that a range may start from it.
  Axis(std::string_view text, const Scenario& base);

  const std::string& text() const { return text_; }
  const KeyInfo& key() const { return *key_; }
  Count size() const { return size_; }

  /// One range and nothing else.
  bool is_range() const { return parts_.size() == 1 && !parts_[0].listed; }

  /// Whole numbers for `rows` are sizes of the last source.
  bool sizes_last_source() const { return key_->key == Key::rows && !parts_[0].listed; }

  bool names_files() const { return key_->key == Key::data || key_->key == Key::manifest; }

  /// Empty for a value that is not a whole number.
  std::optional<Count> whole(Count index) const;

  /// The largest whole number among the values, or 0.
  Count largest() const;

  /// As the user wrote it.
  std::string label(Count index) const;

  Value value(Count index) const;

  void apply(Count index, Scenario& scenario) const;

 private:
  struct Listed {
    std::string text;
    Value value;
    Dataset data;  ///< If the axis names files.
  };

  /// `count` whole numbers, or one listed value. `index` is that of its first on the axis.
  struct Part {
    Count index = 0;
    Count count = 1;
    Count first = 0;
    Count step = 1;
    std::shared_ptr<const Listed> listed;

    Count at(Count on_axis) const { return first + (on_axis - index) * step; }
  };

  Part read_part(std::string_view text, const Scenario& base) const;
  Part read_range(std::string_view text) const;
  void require_valid(const Value& value) const;
  const Part& part_at(Count index) const {
    return index < parts_[0].count ? parts_[0] : find_part(index);
  }
  const Part& find_part(Count index) const;

  std::string text_;
  const KeyInfo* key_ = nullptr;
  std::vector<Part> parts_;
  Count size_ = 0;
};

/// An axis cut into at most so many bins of neighbouring values. Only the last may be narrower.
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
