#include "sim/ring/signals.hpp"

#include <iterator>

namespace lockstep::ring {

Signals::Signals(const RingProtocol& protocol)
    : rounds_(protocol.rounds()),
      width_(rounds_ + protocol.world_size()),
      upstream_(protocol.world_size()),
      usual_(protocol.world_size() * width_) {
  for (Count rank = 0; rounds_ > 0 && rank < protocol.world_size(); ++rank)
    upstream_[rank] = protocol.round(rank, 0).from;
}

template <class Visit>
void Signals::for_each(Count rank, Visit visit) {
  for (Count row = 0; row < rounds_; ++row)
    visit(row, upstream_[rank], usual_[rank * width_ + row]);
  const auto last = stray_.lower_bound({rank + 1, 0, 0});
  for (auto stray = stray_.lower_bound({rank, 0, 0}); stray != last; ++stray)
    visit(std::get<1>(stray->first), std::get<2>(stray->first), stray->second);
  for (Count peer = 0; peer < std::ssize(upstream_); ++peer)
    visit(rounds_, peer, at(rank, rounds_, peer));
}

std::optional<RingSignal> Signals::reset(Count rank, SignalReset how) {
  std::optional<RingSignal> erased;
  if (how == SignalReset::none) return erased;
  for_each(rank, [&](Count row, Count peer, Signal& signal) {
    if (how == SignalReset::zero && signal.unused > 0) {
      if (!erased) erased = RingSignal{rank, peer, row + 1, signal.unused};
      signal.unused = 0;
    }
    signal.credits = signal.unused;
  });
  return erased;
}

void Signals::list_those_set(RingRun& run) {
  for (Count rank = 0; rank < std::ssize(upstream_); ++rank) {
    for_each(rank, [&](Count row, Count peer, const Signal& signal) {
      if (signal.credits == 0) return;
      if (++run.signals_set <= kMaxListedSignals)
        run.signals.push_back({rank, peer, row + 1, signal.credits});
    });
  }
}

}  // namespace lockstep::ring
