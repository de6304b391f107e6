#pragma once

#include <functional>
#include <set>
#include <string_view>

#include "sim/simulate/engine/tracer.hpp"

namespace lockstep::reports {

/// Writes Chrome trace JSON, which Perfetto opens, as the spans come: a process for each rank, and
/// a thread for its loop and for each worker.
class TraceWriter {
 public:
  /// Viewers choke on more. Beyond it, only how the job ends is written.
  static constexpr Count kMostSpans = 1'000'000;

  explicit TraceWriter(std::function<void(std::string_view)> write);

  void add(const simulate::Span& span);

  /// Returns how many spans were left out.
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
