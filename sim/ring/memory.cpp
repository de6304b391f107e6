#include "sim/ring/memory.hpp"

#include <algorithm>
#include <numeric>

namespace lockstep::ring {
namespace {

/// Returns each rank's position on the ring from rank 0, or its number if the ring misses a rank.
std::vector<std::int32_t> places_on_ring(const RingProtocol& protocol) {
  std::vector<std::int32_t> places(protocol.world_size(), 0);
  Count rank = 0;
  for (std::int32_t place = 1; place < protocol.world_size(); ++place) {
    rank = protocol.round(rank, 0).to;
    if (rank == 0 || places[rank] != 0) {
      std::iota(places.begin(), places.end(), 0);
      break;
    }
    places[rank] = place;
  }
  return places;
}

}  // namespace

Memory::Memory(const RingProtocol& protocol, Count first_element)
    : ring_(protocol.ring()),
      world_size_(protocol.world_size()),
      first_element_(first_element),
      places_(places_on_ring(protocol)),
      buffers_(world_size_) {
  // Call -1 marks what a peer finds if it reads before the first call has begun.
  for (Count rank = 0; rank < world_size_; ++rank) load(rank, -1);
}

void Memory::load(Count rank, Count call) {
  buffers_[rank].fill(ring_.elements(rank), {static_cast<std::int32_t>(call),
                                             static_cast<std::int16_t>(places_[rank]), 1});
}

void Memory::transfer(Count rank, RingChunk range, Count peer, Count shift, bool adds) {
  const Count start = std::max({range.start, Count{0}, -shift});
  const Count end = std::min(range.end, ring_.elements(rank));
  if (start >= end) return;
  const Count size = std::min(end - start, ring_.elements(peer) - (start + shift));
  if (size <= 0) return;

  Buffer& buffer = buffers_[rank];
  if (shift != 0) {
    buffer.write({start, start + size}, Sum::flawed(Cause::misplaced), adds, world_size_);
  } else {
    buffers_[peer].read({start, start + size}, spans_);
    Count reached = start;
    for (const Span& span : spans_) {
      buffer.write({reached, span.end}, span.sum, adds, world_size_);
      reached = span.end;
    }
  }
  Budget::hold<Span>(buffer.spans() * world_size_ / 2);
}

void Memory::verify(Count rank, Count call) {
  if (wrong_ && (*wrong_)[Fact::call] < call + 1) return;
  buffers_[rank].read({first_element_, ring_.elements(rank)}, spans_);

  std::optional<Finding> found;
  Count start = first_element_;
  for (const auto& [end, sum] : spans_) {
    const Cause cause =
        sum.flaw() == Cause::plain && sum.call != call ? Cause::other_call : sum.flaw();
    if (cause != Cause::plain || sum.count != world_size_) {
      if (!found) {
        found.emplace(FindingId::ring_wrong_sum, Severity::error, cause);
        found->with(Fact::call, call + 1).with(Fact::start, start).with(Fact::end, end);
        if (cause == Cause::plain) found->with(Fact::contributions, sum.count);
      }
      found->with(Fact::elements, (*found)[Fact::elements] + (end - start));
    }
    start = end;
  }
  if (!found) return;

  if (wrong_ && (*wrong_)[Fact::call] > call + 1) wrong_ranks_.clear();
  wrong_ranks_.push_back(rank);
  if (rank > wrong_ranks_.front()) return;
  std::swap(wrong_ranks_.front(), wrong_ranks_.back());
  wrong_ = std::move(found);
}

void Memory::report(Judgement& judgement) {
  if (!wrong_) return;
  std::ranges::sort(wrong_ranks_);
  Finding& finding = judgement.findings.emplace_back(*wrong_);
  for (const Count rank : wrong_ranks_) finding.ranks.add(rank);
}

}  // namespace lockstep::ring
