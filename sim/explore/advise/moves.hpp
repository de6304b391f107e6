// The changes that a user can really make. None touches the model, the mode or `sync`, and only a
// hint's may touch `coverage` or a budget.
#pragma once

#include <functional>

#include "sim/check/checker.hpp"

namespace lockstep::explore {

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

/// Adds the move that gives a key this value.
template <class Field, class Is>
void add_move(Moves& moves, Key key, Field Scenario::*field, const Is& value, Count size = 0) {
  moves.push_back({key, size, [=](Scenario& changed) { changed.set(key).*field = value; }});
}

/// What the loader does with its last rows.
Moves loader_setting_moves(const Job& job);

/// Those, and then the settings of the loop that answer what a check found.
Moves setting_moves(const Job& job, const check::CheckResult& result);

/// Other variants, resharding, and nearby workers, batch sizes and world sizes.
Moves shape_moves(const Job& job);

/// Workers, batch sizes and world sizes that are further off, the nearest first.
Moves distant_moves(const Job& job);

Move strategy_move(const Job& job, const Strategy& strategy);

/// To each strategy that can take any data.
Moves strategy_moves(const Job& job);

/// What a hint may change, by how gladly it is offered.
struct HintMoves {
  Moves direct;
  Moves last_resorts;  ///< Other shapes, for when no direct change is enough.
  Moves acceptances;   ///< They change what is asked of the job, and not the job.
  Count work = 0;      ///< The units of the budget that finding these took.
};

HintMoves hint_moves(const Scenario& scenario, const Judgement& judgement, const Policy& policy);

/// The keys in which a scenario that was moved differs.
KeySet changed_keys(const Scenario& before, const Scenario& after);

}  // namespace lockstep::explore
