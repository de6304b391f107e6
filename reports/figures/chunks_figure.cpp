#include <iterator>
#include <set>

#include "reports/figures/figures.hpp"
#include "reports/html/lanes.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/words.hpp"

namespace lockstep::reports {
namespace {

constexpr Count kMostMarks = 64;
constexpr std::size_t kMostLengths = 6;

/// Each mark is one chunk, or several consecutive chunks if there are too many to draw.
std::vector<LaneChart::Mark> chunk_marks(const RingPartition& partition, Count ranks) {
  const Count chunks = saturating_mul(partition.passes(), ranks);
  const Count each = ceil_div(chunks, kMostMarks);
  const auto chunk = [&](Count index) { return partition.chunk(index % ranks, index / ranks); };
  std::vector<LaneChart::Mark> marks;
  for (Count first = 0; first < chunks; first += each) {
    const Count last = std::min(first + each, chunks) - 1;
    const Count start = chunk(first).start;
    const Count end = chunk(last).end;
    if (start == end) continue;
    const std::string name =
        first == last ? fmt::format("chunk {}", first) : fmt::format("chunks {}-{}", first, last);
    marks.push_back({start, end, Ink::pale, fmt::format("{}: [{}, {})", name, start, end),
                     chunks <= kMostMarks / 2 ? std::to_string(first % ranks) : ""});
  }
  return marks;
}

}  // namespace

Markup chunks_figure(const ring::Ring& ring, const ring::RingResult& result) {
  const Count ranks = ring.scenario().world_size;
  std::vector<Count> cutters;  // This holds the first rank with each buffer length.
  std::set<Count> lengths;
  for (Count rank = 0; rank < ranks && cutters.size() < kMostLengths; ++rank) {
    if (lengths.insert(ring.elements(rank)).second) cutters.push_back(rank);
  }

  LaneChart chart(0, *lengths.rbegin());
  for (const Count rank : cutters) {
    chart.add_lane(cutters.size() == 1 ? "every rank" : fmt::format("rank {}", rank),
                   chunk_marks(ring.partition(rank), ranks),
                   counted(ring.elements(rank), "element"));
  }
  for (const Finding& finding : result.judgement.findings) {
    if (!finding.has(Fact::start)) continue;
    const Ink ink = finding.id == FindingId::ring_gap       ? Ink::hatched
                    : finding.id == FindingId::ring_overlap ? Ink::crossed
                                                            : Ink::fault;
    chart.add_lane(name_of(finding.id), {{finding[Fact::start], finding[Fact::end], ink}},
                   fmt::format("[{}, {})", finding[Fact::start], finding[Fact::end]));
  }
  chart.add_number_axis("element");
  chart.explain(Ink::pale,
                saturating_mul(result.passes, ranks) > kMostMarks ? "chunks" : "a chunk");
  chart.explain(Ink::hatched, "in no chunk");
  chart.explain(Ink::crossed, "in two chunks");
  chart.explain(Ink::fault, "ends with the wrong sum");
  return section("Chunks", chart.html("How the buffer is cut"));
}

}  // namespace lockstep::reports
