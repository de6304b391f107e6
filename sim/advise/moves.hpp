// The changes that a user can really make. None touches the model, the mode, `sync`, `coverage` or
// a budget.
#pragma once

#include <functional>

#include "sim/check/checker.hpp"

namespace lockstep {

/// How much each kind of change asks of the user. A number that moves further adds a little.
namespace change_size {
inline constexpr Count kSetting = 100;
inline constexpr Count kVariant = 150;
inline constexpr Count kLoop = 200;
inline constexpr Count kWorkers = 200;
inline constexpr Count kBatch = 300;
inline constexpr Count kRanks = 500;
inline constexpr Count kReshard = 700;
inline constexpr Count kStrategy = 1000;
inline constexpr Count kDrastic = 1000;  ///< On top, for a batch or a world changed over twofold.
}  // namespace change_size

struct Move {
  Key key;  ///< The key that it is mainly about.
  Count size = 0;
  std::function<void(Scenario&)> apply;
};

using Moves = std::vector<Move>;

/// What the loader does with its last rows.
Moves loader_setting_moves(const Job& job);

/// Those, and then the settings of the loop that answer what a check found.
Moves setting_moves(const Job& job, const CheckResult& result);

/// Other variants, resharding, and nearby workers, batch sizes and world sizes.
Moves shape_moves(const Job& job);

/// Workers, batch sizes and world sizes that are further off, the nearest first.
Moves distant_moves(const Job& job);

Moves strategy_moves(const Job& job);

/// The keys in which a scenario that was moved differs.
KeySet changed_keys(const Scenario& before, const Scenario& after);

}  // namespace lockstep
