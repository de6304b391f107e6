#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <lockstep/core/shape.hpp>

namespace lockstep::inline base {

/// A callback for the progress of long work, called by one thread at a time. A total of 0 means
/// unknown. The callback may be empty, and it may throw to cancel the work.
using Progress = std::function<void(Count done, Count total)>;

/// Long work calls this whenever its results so far are fit to be saved. It may be empty.
using SaveWork = std::function<void()>;

/// Thrown to end work that a signal has interrupted.
struct Interrupted : std::exception {};

inline void throw_if_stopped(const std::atomic<bool>* stop) {
  if (stop != nullptr && *stop) throw Interrupted();
}

}  // namespace lockstep::inline base
