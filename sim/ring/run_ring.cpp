#include "sim/ring/run_ring.hpp"

#include <algorithm>

#include "sim/ring/judge_shape.hpp"
#include "sim/ring/memory.hpp"
#include "sim/ring/signals.hpp"

namespace lockstep::ring {
namespace {

/// What a rank does next.
enum class Step { load, offer, await_offer, fetch, arrive, await_arrivals, leave, returned };

struct Rank {
  Count id = 0;
  Step step = Step::load;
  Count call = 0;
  Count pass = 0;
  Count row = 0;  ///< The round, or rounds() in the closing barrier.
  Count peer = 0;
  RingRound round;
  const Signal* blocked_on = nullptr;

  RingChunk incoming;
  Count shift = 0;  ///< The chunk's offset on the peer minus its offset on this rank.
  Count tile = 0;
  Count tiles = 0;
};

class RingRunner {
 public:
  RingRunner(const RingProtocol& protocol, const Extent& extent, Judgement& judgement)
      : protocol_(protocol),
        scenario_(protocol.ring().scenario()),
        extent_(extent),
        judgement_(judgement),
        budget_(extent.budget),
        signals_(protocol),
        memory_(protocol, pass_start(protocol.ring(), extent.first_pass)),
        ranks_(scenario_.world_size) {
    for (Count id = 0; id < scenario_.world_size; ++id) {
      ranks_[id].id = id;
      if (protocol.ring().elements(id) == 0) {
        ranks_[id].step = Step::returned;
      } else {
        ready_.push_back(id);
      }
    }
  }

  RingRun run(Order& order) {
    while (!ready_.empty()) {
      const Turn turn = order.next(ready_);
      Rank& rank = ranks_[ready_[turn.place]];
      for (Count taken = 0; taken < turn.steps && can_move(rank); ++taken) step(rank);
      if (can_move(rank)) continue;
      ready_[turn.place] = ready_.back();
      ready_.pop_back();
    }
    for (const Rank& rank : ranks_) {
      if (rank.step == Step::returned) continue;
      run_.waits.push_back({rank.id, rank.peer, rank.call + 1, rank.pass + 1, rank.row + 1,
                            ranks_[rank.peer].step == Step::returned});
    }
    signals_.list_those_set(run_);
    memory_.report(judgement_);
    return std::move(run_);
  }

 private:
  static bool can_move(const Rank& rank) {
    return rank.step != Step::returned && rank.blocked_on == nullptr;
  }

  void step(Rank& rank) {
    record(rank.id * 8 + static_cast<Count>(rank.step));
    switch (rank.step) {
      case Step::load: return load(rank);
      case Step::offer: return offer(rank);
      case Step::await_offer: return await_offer(rank);
      case Step::fetch: return fetch(rank);
      case Step::arrive: return arrive(rank);
      case Step::await_arrivals: return await_arrivals(rank);
      case Step::leave: return leave(rank);
      case Step::returned: return;
    }
  }

  void load(Rank& rank) {
    memory_.load(rank.id, rank.call);
    rank.pass = extent_.first_pass;
    rank.row = 0;
    rank.step = protocol_.rounds() > 0 ? Step::offer : Step::leave;
  }

  void offer(Rank& rank) {
    budget_.spend(1);
    rank.round = protocol_.round(rank.id, rank.row);
    rank.peer = rank.round.from;
    if (protocol_.signals_empty_chunks() || size(offered(rank.id, rank.row, rank.pass)) > 0)
      signal(rank, rank.round.to);
    rank.step = Step::await_offer;
  }

  /// Ranks that split the buffer differently pair their chunks by element, up to the shorter one.
  void await_offer(Rank& rank) {
    if (!passes_wait(rank, rank.pass - extent_.first_pass + 1)) return;
    const RingChunk theirs = offered(rank.peer, rank.row, rank.pass);
    const RingChunk mine = protocol_.chunk(rank.id, rank.round.receive_chunk, rank.pass);
    const Count elements = std::min(size(theirs), size(mine));
    if (elements <= 0) return end_round(rank);
    rank.incoming = {mine.start, mine.start + elements};
    rank.shift = theirs.start - mine.start;
    rank.tile = 0;
    rank.tiles = elements <= scenario_.tile ? 1 : ceil_div(elements, scenario_.tile);
    rank.step = Step::fetch;
  }

  void fetch(Rank& rank) {
    budget_.spend(1);
    RingChunk range = protocol_.tile(rank.incoming, rank.tile++);
    if (extent_.moves == RingMoves::chunks && rank.tile < rank.tiles) {
      rank.tile = rank.tiles;
      range.end = protocol_.tile(rank.incoming, rank.tiles - 1).end;
    }
    if (range.end > rank.incoming.end) {
      report_span(judgement_, FindingId::ring_overlap, {rank.incoming.end, range.end},
                  Cause::overrun);
    }
    record(range.end);
    ++run_.transfers;
    memory_.transfer(rank.id, range, rank.peer, rank.shift, rank.round.adds);
    if (rank.tile == rank.tiles) end_round(rank);
  }

  void end_round(Rank& rank) {
    rank.step = Step::offer;
    if (++rank.row < protocol_.rounds()) return;
    if (rank.pass + 1 < protocol_.passes(rank.id)) {
      ++rank.pass;
      rank.row = 0;
    } else {
      rank.peer = 0;
      rank.step = protocol_.has_closing_barrier() ? Step::arrive : Step::leave;
    }
  }

  void arrive(Rank& rank) {
    if (rank.peer != rank.id) signal(rank, rank.peer);
    if (++rank.peer < scenario_.world_size) return;
    rank.peer = 0;
    rank.step = Step::await_arrivals;
  }

  void await_arrivals(Rank& rank) {
    for (; rank.peer < scenario_.world_size; ++rank.peer) {
      if (rank.peer != rank.id && !passes_wait(rank, 1)) return;
    }
    rank.step = Step::leave;
  }

  void leave(Rank& rank) {
    memory_.verify(rank.id, rank.call);
    ++rank.call;
    if (const auto erased = signals_.reset(rank.id, scenario_.signal_reset)) {
      report_stale(rank, erased->peer, erased->round, Cause::erased_credit);
    }
    rank.step = rank.call < extent_.calls ? Step::load : Step::returned;
  }

  void signal(const Rank& from, Count to) {
    Signal& cell = signals_.at(to, from.row, from.id);
    ++cell.credits;
    ++cell.unused;
    if (ranks_[to].blocked_on != &cell) return;
    ranks_[to].blocked_on = nullptr;
    ready_.push_back(to);
  }

  bool passes_wait(Rank& rank, Count credits) {
    Signal& cell = signals_.at(rank.id, rank.row, rank.peer);
    if (cell.credits < credits) {
      rank.blocked_on = &cell;
      return false;
    }
    if (--cell.unused < 0) report_stale(rank, rank.peer, rank.row + 1, Cause::plain);
    return true;
  }

  void report_stale(const Rank& rank, Count peer, Count round, Cause cause) {
    if (judgement_.find(FindingId::ring_stale_signal) != nullptr) return;
    judgement_.add(FindingId::ring_stale_signal, Severity::error, cause)
        .with(Fact::peer, peer)
        .with(Fact::call, rank.call + 1)
        .with(Fact::round, round)
        .ranks.add(rank.id);
  }

  RingChunk offered(Count rank, Count round, Count pass) const {
    if (pass >= protocol_.passes(rank)) return {};
    return protocol_.chunk(rank, protocol_.round(rank, round).send_chunk, pass);
  }

  static Count size(RingChunk chunk) { return chunk.end - chunk.start; }

  void record(Count event) {
    run_.hash = scramble(run_.hash + static_cast<std::uint64_t>(event) + 1);
  }

  const RingProtocol& protocol_;
  const Scenario& scenario_;
  const Extent& extent_;
  Judgement& judgement_;
  Budget budget_;
  Signals signals_;
  Memory memory_;
  std::vector<Rank> ranks_;
  std::vector<Count> ready_;
  RingRun run_;
};

}  // namespace

RingRun run_ring(const RingProtocol& protocol, const Extent& extent, Order& order,
                 Judgement& judgement) {
  // Each rank has a span for each chunk and three signals for each peer, which is 1 GiB at this
  // size.
  constexpr Count kMostRanks = 5000;
  if (protocol.world_size() > kMostRanks) throw OverBudget(Limit::size);
  return RingRunner(protocol, extent, judgement).run(order);
}

}  // namespace lockstep::ring
