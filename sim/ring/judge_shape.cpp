#include "sim/ring/judge_shape.hpp"

#include <algorithm>
#include <iterator>

namespace lockstep::ring {
namespace {

/// Returns the most common length, or the longest such length in a tie.
Count commonest(std::vector<Count> lengths) {
  std::ranges::sort(lengths);
  Count best = 0;
  Count most = 0;
  for (auto first = lengths.begin(); first != lengths.end();) {
    const auto last = std::upper_bound(first, lengths.end(), *first);
    if (last - first >= most) {
      most = last - first;
      best = *first;
    }
    first = last;
  }
  return best;
}

}  // namespace

void report_span(Judgement& judgement, FindingId id, RingChunk span, Cause cause) {
  if (span.start >= span.end || judgement.find(id) != nullptr) return;
  judgement.add(id, Severity::error, cause)
      .with(Fact::start, span.start)
      .with(Fact::end, span.end)
      .with(Fact::elements, span.end - span.start);
}

void judge_sizes(const Ring& ring, Judgement& judgement) {
  const std::vector<Count>& lengths = ring.scenario().elements->values;
  if (std::ranges::count(lengths, lengths.front()) == std::ssize(lengths)) return;
  const Count usual = commonest(lengths);
  Finding& finding = judgement.add(FindingId::ring_size_mismatch, Severity::error,
                                   ring.scenario().agree ? Cause::refused : Cause::plain);
  for (Count rank = 0; rank < std::ssize(lengths); ++rank) {
    if (lengths[rank] != usual) finding.ranks.add(rank);
  }
  finding.with(Fact::elements, lengths[finding.ranks.front()])
      .with(Fact::peer, std::ranges::find(lengths, usual) - lengths.begin())
      .with(Fact::peer_elements, usual);
}

void judge_chunks(const RingProtocol& protocol, Count rank, Count first_pass, Count end_pass,
                  Judgement& judgement) {
  const Ring& ring = protocol.ring();
  const Count elements = ring.elements(rank);
  Count covered = ring.partition(rank).chunk(0, first_pass).start;
  for (Count pass = first_pass; pass < end_pass; ++pass) {
    for (Count index = 0; index < protocol.world_size(); ++index) {
      const auto [start, end] = protocol.chunk(rank, index, pass);
      if (start >= end) continue;
      report_span(judgement, FindingId::ring_gap, {covered, std::min(start, elements)});
      report_span(judgement, FindingId::ring_overlap, {start, std::min(covered, end)});
      report_span(judgement, FindingId::ring_overlap, {elements, end}, Cause::overrun);
      covered = std::max(covered, end);
    }
  }
  if (end_pass == protocol.passes(rank))
    report_span(judgement, FindingId::ring_gap, {covered, elements});
}

}  // namespace lockstep::ring
