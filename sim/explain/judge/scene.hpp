// Where each rank stood when the job died: in which collective, and who else belongs in it.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/explain/explanation.hpp"

namespace lockstep::explain {

/// One collective that some ranks stand in, or the transfers between two ranks. PyTorch has
/// numbered each group's collectives, so the calls that belong together are known. Whether they
/// fit, and who is awaited, is for the referee to say.
struct OpenCall {
  enum class Role {
    waits_here,       ///< This is its oldest open call.
    finished,         ///< It is known to have got through.
    seems_past,       ///< It seems to be further on.
    waits_elsewhere,  ///< It waits elsewhere, and may have issued this call too.
    absent
  };
  struct Member {
    Count rank = 0;
    Role role = Role::absent;
    const Call* call = nullptr;  ///< Its own call here, if that is known.
  };

  Count count(Role role) const;
  /// The best described of the calls that stand here.
  const Call& call() const;

  std::vector<Member> members;
  bool has_all_members = false;
  /// False for tracebacks, which name neither group nor number, and so may be of different calls.
  bool is_numbered = true;
  bool is_named = true;  ///< False if the group is only presumed to be the default one.
};

struct RankState {
  State state = State::silent;
  const RankEvidence* evidence = nullptr;
  std::optional<std::size_t> open_call;  ///< A waiting rank has none if its call cannot be placed.

  const Call& call() const { return evidence->open.front(); }
  bool waits() const { return state == State::waiting || state == State::behind; }
};

/// It refers to the evidence.
struct Scene {
  Count count(State state) const;

  std::vector<RankState> ranks;
  std::vector<OpenCall> open_calls;
};

Scene set_scene(const Evidence& evidence);

}  // namespace lockstep::explain
