#pragma once

#include <stdexcept>
#include <string>

namespace lockstep::inline base {

[[noreturn, gnu::cold, gnu::noinline]] inline void break_invariant(const char* claim) {
  throw std::logic_error(std::string("a fault in lockstep itself: it is not so that ") + claim);
}

/// An assertion that is on in every build, so that tests and fuzz campaigns check it too.
inline void invariant(bool holds, const char* claim) {
  if (!holds) break_invariant(claim);
}

}  // namespace lockstep::inline base
