#pragma once

#include <optional>
#include <vector>

#include "sim/base/choices.hpp"

namespace lockstep::fuzz {

/// Keeps every choice that it gives, so that a case can be made again from an edited record.
class RecordedChoices final : public Choices {
 public:
  /// Fresh choices for one case of a campaign.
  RecordedChoices(std::uint64_t seed, Count index) : fresh_(std::in_place, seed, index) {}

  /// Gives these, lowered to what is asked for, and then zeros.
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
