#include "fuzz/oracles/row_model_loop.hpp"

#include <iterator>

namespace lockstep::fuzz {

void LoopModel::add_epoch(const std::vector<RowModel::Rank>& ranks, bool stalls) {
  for (std::size_t number = 0; number < ranks.size(); ++number) {
    Rank& rank = ranks_[number];
    const Count batches = std::ssize(ranks[number].batches);
    rank.meetings += rank.stopped ? 0 : 1;
    if (stalls && batches == 0 && !rank.stopped) rank.events.push_back({Kind::stall});
    for (Count batch = 1; batch <= batches && !rank.stopped; ++batch) {
      const bool updates =
          batch % scenario_.grad_accum == 0 || (scenario_.flush_accum && batch == batches);
      add_batch(rank, std::ssize(ranks[number].batches[batch - 1].rows), updates);
      rank.stopped = updates && ++rank.updates == scenario_.max_steps;
    }
    if (rank.stopped || scenario_.epoch_end == EpochEnd::none) continue;
    rank.events.push_back({Kind::epoch_end});
    ++rank.meetings;
  }
  ++epoch_;
}

void LoopModel::add_batch(Rank& rank, Count rows, bool updates) const {
  if (scenario_.mode == Mode::eval) rank.events.push_back({Kind::metrics, epoch_});
  if (scenario_.mode != Mode::train) return;
  if (rank.has_synced && !std::exchange(rank.has_rebuilt, true))
    rank.events.push_back({Kind::rebuild});
  if (rank.buffers_due && scenario_.syncs_buffers()) rank.events.push_back({Kind::buffers});
  if (rows < scenario_.smallest_batch()) rank.events.push_back({Kind::raise});
  const bool syncs = updates || scenario_.sync != Sync::step;
  if (syncs) rank.events.push_back({Kind::gradients, epoch_});
  rank.has_synced |= syncs;
  rank.buffers_due = syncs;
}

bool LoopModel::all_stopped() const { return std::ranges::all_of(ranks_, &Rank::stopped); }

Outcome LoopModel::walk(bool with_failures) const {
  std::vector<std::vector<Event>> lists;
  for (const Rank& rank : ranks_) {
    std::ranges::copy_if(
        rank.events, std::back_inserter(lists.emplace_back()), [&](const Event& event) {
          return with_failures || (event.kind != Kind::raise && event.kind != Kind::stall);
        });
    lists.back().push_back({Kind::exit});
  }
  bool drifted = false;
  for (std::size_t position = 0;; ++position) {
    const Event lead = lists[0][position];
    const auto any = [&](auto test) {
      return std::ranges::any_of(lists, [&](const auto& list) { return test(list[position]); });
    };
    if (any([](Event event) { return event.kind == Kind::raise; })) return Outcome::crashed;
    if (any([&](Event event) { return event.kind != lead.kind || event.kind == Kind::stall; }))
      return Outcome::stuck;
    if (lead.kind == Kind::exit) return drifted ? Outcome::drifted : Outcome::completed;
    drifted |= any([&](Event event) { return event.epoch != lead.epoch; });
  }
}

Outcome LoopModel::outcome() const {
  if (!scenario_.joins()) return walk(true);
  for (const Rank& rank : ranks_) {
    if (std::ranges::count(rank.events, Kind::stall, &Event::kind) > 0) return Outcome::stuck;
  }
  for (const Rank& rank : ranks_) {
    if (std::ranges::count(rank.events, Kind::raise, &Event::kind) > 0) return Outcome::crashed;
  }
  const auto differ = [](const Rank& a, const Rank& b) { return a.meetings != b.meetings; };
  return std::ranges::adjacent_find(ranks_, differ) == ranks_.end() ? Outcome::completed
                                                                    : Outcome::stuck;
}

}  // namespace lockstep::fuzz
