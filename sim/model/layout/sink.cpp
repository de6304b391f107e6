#include "sim/model/layout/sink.hpp"

namespace lockstep::inline model {

void LayoutSink::use_streams(Count workers) {
  constexpr std::size_t kMaxRunsInRank = std::size_t{1} << 24;
  streams_.resize(std::max<std::size_t>(streams_.size(), workers));
  layout_.streams = std::span(streams_).first(workers);
  for (Stream& stream : layout_.streams) stream.max_runs = kMaxRunsInRank / workers;
}

}  // namespace lockstep::inline model
