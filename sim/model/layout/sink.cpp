#include "sim/model/layout/sink.hpp"

namespace lockstep::inline model {

void LayoutSink::use_streams(Count workers) {
  constexpr std::size_t kMaxRunsInRank = std::size_t{1} << 24;
  streams_.resize(std::max<std::size_t>(streams_.size(), workers));
  layout_.streams = std::span(streams_).first(workers);
  for (Stream& stream : layout_.streams) stream.max_runs = kMaxRunsInRank / workers;
}

/// A stream checks its limit only when it grows, and an earlier pass may have left it room.
void LayoutSink::limit_runs() const {
  for (const Stream& stream : layout_.streams) {
    if (stream.runs.size() > stream.max_runs) throw OverBudget(Limit::size);
  }
}

}  // namespace lockstep::inline model
