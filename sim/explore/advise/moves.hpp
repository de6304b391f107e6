// A move is a change that a user can make to a job. No move changes the model, the mode or `sync`,
// and only hints change `coverage` or a budget.
#pragma once

#include <functional>

#include "sim/check/checker.hpp"

namespace lockstep::explore {

/// The user's effort for each kind of change. Moving a number further adds a little.
namespace change_size {
inline constexpr Count kSetting = 100;
inline constexpr Count kVariant = 150;
inline constexpr Count kLoop = 200;
inline constexpr Count kWorkers = 200;
inline constexpr Count kBatch = 300;
inline constexpr Count kRanks = 500;
inline constexpr Count kReshard = 700;
inline constexpr Count kStrategy = 1000;
inline constexpr Count kDrastic = 1000;  ///< Added when a batch or world size changes over 2x.
}  // namespace change_size

struct Move {
  Key key;  ///< The main key that the move changes.
  Count size = 0;
  std::function<void(Scenario&)> apply;
};

using Moves = std::vector<Move>;

/// Adds the move that gives a key this value.
template <class Field, class Is>
void add_move(Moves& moves, Key key, Field Scenario::*field, const Is& value, Count size = 0) {
  moves.push_back({key, size, [=](Scenario& changed) { changed.set(key).*field = value; }});
}

/// Whether the job's loader, trainer and wrapper all have such a setting.
bool can_set(const Job& job, Key key);

/// Returns the moves that change how the loader treats its last rows.
Moves loader_setting_moves(const Job& job);

/// Returns loader_setting_moves, and then the loop settings that may fix the errors in `result`.
Moves setting_moves(const Job& job, const check::CheckResult& result);

/// Returns moves to other variants and shard counts, and to nearby worker, batch and world sizes.
Moves shape_moves(const Job& job);

/// Returns moves to more distant worker counts, batch sizes and world sizes, nearest first.
Moves distant_moves(const Job& job);

Move strategy_move(const Job& job, const Strategy& strategy);

/// The strategies that advice may offer for the job, the soundest first.
std::vector<const Strategy*> loaders_on_offer(const Job& job);
/// Returns a move to each other strategy that accepts any data.
Moves strategy_moves(const Job& job);

/// The moves that a hint may make, in order of preference.
struct HintMoves {
  Moves direct;
  Moves last_resorts;  ///< Other shapes, for when no direct change is enough.
  Moves acceptances;   ///< Moves that accept the unread or repeated rows as they are.
  Count work = 0;      ///< The budget units spent on finding the moves.
};

HintMoves hint_moves(const Scenario& scenario, const Judgement& judgement, const Policy& policy);

KeySet changed_keys(const Scenario& before, const Scenario& after);

}  // namespace lockstep::explore
