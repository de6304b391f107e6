#pragma once

#include <optional>
#include <vector>

#include "sim/base/choices.hpp"

namespace lockstep::fuzz {

/// This class records each choice, so that the shrinker can rebuild a case from an edited record.
class RecordedChoices final : public Choices {
 public:
  /// This constructor draws new choices for case `index` of a campaign.
  RecordedChoices(std::uint64_t seed, Count index) : fresh_(std::in_place, seed, index) {}

  /// This constructor replays `script`, clamping each choice to its range, and then gives zeros.
  explicit RecordedChoices(std::vector<Count> script) : script_(std::move(script)) {}

  Count up_to(Count most) override {
    const std::size_t at = record_.size();
    return record_.emplace_back(fresh_                ? fresh_->up_to(most)
                                : at < script_.size() ? std::min(script_[at], most)
                                                      : 0);
  }

  const std::vector<Count>& record() const { return record_; }

 private:
  std::optional<SeededChoices> fresh_;
  std::vector<Count> script_;
  std::vector<Count> record_;
};

}  // namespace lockstep::fuzz
