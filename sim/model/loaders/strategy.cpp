#include "sim/model/loaders/strategy.hpp"

namespace lockstep::inline model {
namespace {

constexpr std::array kStrategies{
#define STRATEGY(name) &strategies::name,
#include "sim/model/loaders/strategies.def"
#undef STRATEGY
};

}  // namespace

std::span<const Strategy* const> all_strategies() { return kStrategies; }

const Strategy& strategy_named(std::string_view name) {
  std::array<std::string_view, kStrategies.size()> known;
  std::ranges::transform(kStrategies, known.begin(), &Strategy::name);
  return *kStrategies[index_of("strategy", name, known)];
}

}  // namespace lockstep::inline model
