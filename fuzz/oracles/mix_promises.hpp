// Holds core's arithmetic of a mix to what Mix promises: each source gives its share, spread
// evenly, and repeats no row until it has given them all.
#pragma once

#include <lockstep/core/mix.hpp>

#include "fuzz/oracles/oracle.hpp"

namespace lockstep::fuzz {

/// The answers that are judged. They are core's own, unless a mutant replaces one.
struct MixArithmetic {
  std::vector<Count> (*shares)(const MixOrder&, const Scenario&) =
      [](const MixOrder& order, const Scenario&) { return order.shares(); };
  Count (*source_at)(const MixOrder&, Count) = [](const MixOrder& order, Count position) {
    return order.source_at(position);
  };
  RoundPart (*round_part)(const MixOrder&, Count, Count, Stretch) =
      [](const MixOrder& order, Count source, Count epoch, Stretch given) {
        return order.round_part(source, epoch, given);
      };
};

/// Returns the promises that the scenario's mix breaks: mix-share, mix-spread or mix-rounds.
Violations broken_mix_promises(const Scenario& scenario, const MixArithmetic& arithmetic = {});

}  // namespace lockstep::fuzz
