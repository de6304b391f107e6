#include "fuzz/mutants/mutant.hpp"

namespace lockstep::fuzz {
namespace {

struct OverlappingChunks : ring::RingProtocol {
  using ring::RingProtocol::RingProtocol;
  RingChunk chunk(Count rank, Count index, Count pass) const override {
    const RingChunk right = ring::RingProtocol::chunk(rank, index, pass);
    return {right.start, right.end + (index == 0 ? 1 : 0)};
  }
};

struct AddsWhileGathering : ring::RingProtocol {
  using ring::RingProtocol::RingProtocol;
  RingRound round(Count rank, Count index) const override {
    RingRound wrong = ring::RingProtocol::round(rank, index);
    wrong.adds = true;
    return wrong;
  }
};

struct SignalsTheWrongWay : ring::RingProtocol {
  using ring::RingProtocol::RingProtocol;
  RingRound round(Count rank, Count index) const override {
    RingRound wrong = ring::RingProtocol::round(rank, index);
    wrong.to = wrong.from;
    return wrong;
  }
};

struct NoClosingBarrier : ring::RingProtocol {
  using ring::RingProtocol::RingProtocol;
  bool has_closing_barrier() const override { return false; }
};

struct FullLastTile : ring::RingProtocol {
  using ring::RingProtocol::RingProtocol;
  RingChunk tile(RingChunk whole, Count index) const override {
    const Count start = ring::RingProtocol::tile(whole, index).start;
    return {start, start + ring().scenario().tile};
  }
};

struct SilentEmptyChunks : ring::RingProtocol {
  using ring::RingProtocol::RingProtocol;
  bool signals_empty_chunks() const override { return false; }
};

template <class Protocol>
Mutant mutant(std::string_view name, std::string_view about) {
  return {.name = name,
          .part = Part::ring,
          .about = about,
          .protocol = [](const ring::Ring& ring) -> std::unique_ptr<ring::RingProtocol> {
            return std::make_unique<Protocol>(ring);
          }};
}

Mutant mutant(std::string_view name, std::string_view about, void (*rewrite)(Scenario&)) {
  return {.name = name, .part = Part::ring, .about = about, .rewrite = rewrite};
}

}  // namespace

std::vector<Mutant> ring_mutants() {
  return {
      mutant<OverlappingChunks>("chunks-overlap", "neighbouring chunks share an element"),
      mutant<AddsWhileGathering>("adds-while-gathering",
                                 "all-gather adds where it should overwrite"),
      mutant<SignalsTheWrongWay>("signals-the-wrong-way",
                                 "signals the neighbour that it reads from"),
      mutant<NoClosingBarrier>("no-closing-barrier",
                               "a fast rank reuses a buffer still being read"),
      mutant<FullLastTile>("full-last-tile", "the last tile is not narrowed"),
      mutant<SilentEmptyChunks>("silent-empty-chunks", "an empty chunk skips its signal"),
      mutant("truncated-cut", "drops the check for a divisible length",
             [](Scenario& ring) { ring.scheme = RingScheme::truncate; }),
      mutant("signals-zeroed", "stores zero, erasing a fast peer's credit",
             [](Scenario& ring) { ring.signal_reset = SignalReset::zero; }),
      mutant("signals-left-set", "never clears its signals",
             [](Scenario& ring) { ring.signal_reset = SignalReset::none; }),
      mutant("sizes-not-compared", "skips the agreement on the length",
             [](Scenario& ring) { ring.agree = false; }),
  };
}

}  // namespace lockstep::fuzz
