// A mix makes the rows of a pass from the sources' shares, and not from their sizes.
#include <stdexcept>

#include "sim/model/loaders/job.hpp"

namespace lockstep::inline model {

MixOrder mix_order(const Scenario& scenario) try {
  return {scenario.rows, scenario.mix_weights, scenario.mix_rows};
} catch (const std::invalid_argument& error) {
  bad_input("mix_weights: {}", error.what());
}

void Job::settle_mix() {
  mix_shares_.clear();
  if (!scenario_.given.contains(Key::mix_weights)) {
    if (scenario_.mix_rows) bad_input("mix_rows needs mix_weights");
    return;
  }
  // To ignore the weights would be to judge other data, so this is no mere `ignored-setting`.
  if (!strategy_->keys.contains(Key::mix_weights))
    bad_input("mix_weights is for strategy exact-stream, not {}", strategy_->name);
  if (!scenario_.rows.empty()) mix_shares_ = mix_order(scenario_).shares();
}

}  // namespace lockstep::inline model
