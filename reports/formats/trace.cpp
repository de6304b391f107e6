#include "reports/formats/trace.hpp"

#include <fmt/core.h>

#include <utility>

namespace lockstep::reports {

TraceWriter::TraceWriter(std::function<void(std::string_view)> write) : write_(std::move(write)) {
  write_(R"({"traceEvents":[)");
}

void TraceWriter::write_event(std::string_view fields) {
  write_(fmt::format("{}\n{{{}}}", std::exchange(first_, false) ? "" : ",", fields));
}

void TraceWriter::name_track(Count rank, Count worker) {
  if (!tracks_.emplace(rank, worker).second) return;
  const auto write_name = [&](std::string_view of, const std::string& name) {
    write_event(fmt::format(R"("ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":"{}"}})",
                            of, rank + 1, worker + 2, name));
  };
  if (worker >= 0) name_track(rank, -1);
  if (worker < 0) write_name("process", fmt::format("rank {}", rank));
  write_name("thread",
             worker < 0 ? fmt::format("rank {}", rank) : fmt::format("worker {}", worker));
}

void TraceWriter::add(const simulate::Span& span) {
  if (++spans_ > kMostSpans && !span.stuck && span.activity != Activity::crash) {
    ++left_out_;
    return;
  }
  name_track(span.rank, span.worker);
  // Trace viewers treat process 0 and thread 0 as the kernel's, so both ids start at 1.
  write_event(fmt::format(
      R"("ph":"X","name":"{}{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{"epoch":{},"step":{}}})",
      span.stuck ? "STUCK in " : "", name_of(span.activity), span.rank + 1, span.worker + 2,
      span.start * simulate::kMicrosecondsPerTick,
      (span.end - span.start) * simulate::kMicrosecondsPerTick, span.epoch, span.step));
}

Count TraceWriter::finish() {
  write_("\n],\"displayTimeUnit\":\"ms\"}\n");
  return left_out_;
}

}  // namespace lockstep::reports
