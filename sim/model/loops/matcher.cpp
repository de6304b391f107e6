#include "sim/model/loops/matcher.hpp"

#include <array>
#include <span>
#include <tuple>

namespace lockstep::inline model {
namespace {

/// Moves forward through a trace, and knows the phases that enclose its call.
class Cursor {
 public:
  struct Frame {
    std::size_t node = 0;
    TracePosition end = 0;
    TracePosition repeat_start = 0;
    Count repeats_done = 0;
    std::size_t child = 0;
    TracePosition child_start = 0;
  };

  explicit Cursor(const Trace& trace) : trace_(trace) { enter(0, 0); }

  void seek(TracePosition position) {
    while (position >= frames_[depth_ - 1].end) --depth_;
    while (!trace_.is_leaf(frames_[depth_ - 1].node)) {
      Frame& frame = frames_[depth_ - 1];
      if (const TracePosition length = period(frame); position - frame.repeat_start >= length) {
        const TracePosition repeats = (position - frame.repeat_start) / length;
        frame.repeats_done += static_cast<Count>(repeats);
        frame.child_start = frame.repeat_start += repeats * length;
        frame.child = frame.node + 1;
      }
      for (; position >= frame.child_start + trace_.nodes[frame.child].total();
           frame.child = trace_.nodes[frame.child].end)
        frame.child_start += trace_.nodes[frame.child].total();
      enter(frame.child, frame.child_start);
    }
  }

  std::span<const Frame> phases() const { return std::span(frames_).first(depth_ - 1); }
  TracePosition period(const Frame& frame) const { return trace_.nodes[frame.node].length; }

  Call call() const {
    Call call = trace_.nodes[frames_[depth_ - 1].node].call;
    for (const Frame& frame : phases()) {
      call.epoch += frame.repeats_done * trace_.nodes[frame.node].epochs;
      call.batch += frame.repeats_done * trace_.nodes[frame.node].batches;
    }
    return call;
  }

 private:
  void enter(std::size_t node, TracePosition start) {
    frames_.at(depth_++) = {node, start + trace_.nodes[node].total(), start, 0, node + 1, start};
  }

  const Trace& trace_;
  std::array<Frame, 5> frames_;  // The job, its epochs, optimizer steps, batches, and a call.
  std::size_t depth_ = 0;
};

class Match {
 public:
  Match(const Trace& one, const Trace& other, Budget& budget)
      : one_(one), other_(other), budget_(budget) {}

  /// Two sequences with periods p and q that agree on p + q calls agree for as long as both repeat
  /// (Fine and Wilf, 1965). So only that many are compared, however the phases are aligned.
  std::optional<Parting> compare(TracePosition from, TracePosition to) {
    while (from < to) {
      budget_.spend(1);
      one_.seek(from);
      other_.seek(from);
      if (!one_.call().pairs_with(other_.call()))
        return Parting{from, {0, one_.call()}, {0, other_.call()}};
      TracePosition proven = 1;
      TracePosition sample = 0;
      for (const Cursor::Frame& mine : one_.phases()) {
        for (const Cursor::Frame& theirs : other_.phases()) {
          const TracePosition shared = std::min({mine.end, theirs.end, to}) - from;
          const TracePosition periods = one_.period(mine) + other_.period(theirs);
          if (shared > periods && shared > proven)
            std::tie(proven, sample) = std::pair(shared, periods);
        }
      }
      if (auto parting = compare(from + 1, from + sample)) return parting;
      from += proven;
    }
    return std::nullopt;
  }

 private:
  Cursor one_;
  Cursor other_;
  Budget& budget_;
};

}  // namespace

std::optional<Parting> first_parting(const Trace& one, const Trace& other, Budget& budget) {
  // Only a trace's last call ends it, so traces of different lengths part before the shorter ends.
  return Match(one, other, budget).compare(0, std::min(one.nodes[0].length, other.nodes[0].length));
}

}  // namespace lockstep::inline model
