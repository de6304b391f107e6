#pragma once

#include <functional>
#include <set>
#include <string_view>

#include "sim/simulate/engine/tracer.hpp"

namespace lockstep::reports {

/// TraceWriter streams Chrome trace JSON, which Perfetto opens. Each rank is a process, with a
/// thread for its training loop and one for each worker.
class TraceWriter {
 public:
  /// Viewers cannot load more spans than this. Past it, only hangs and crashes are written.
  static constexpr Count kMostSpans = 1'000'000;

  explicit TraceWriter(std::function<void(std::string_view)> write);

  void add(const simulate::Span& span);

  /// The result is the number of spans that were left out.
  Count finish();

 private:
  void name_track(Count rank, Count worker);
  void write_event(std::string_view fields);

  std::function<void(std::string_view)> write_;
  std::set<std::pair<Count, Count>> tracks_;
  Count spans_ = 0;
  Count left_out_ = 0;
  bool first_ = true;
};

}  // namespace lockstep::reports
