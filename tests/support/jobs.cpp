#include "tests/support/jobs.hpp"

#include <iterator>

#include "reports/messages/words.hpp"
#include "sim/model/scenario/flags.hpp"
#include "sim/model/scenario/reading.hpp"

namespace lockstep::test {

using namespace lockstep::reports;
namespace {

void draw_loader(const Strategy& strategy, Choices& draw, Scenario& s) {
  s.set(Key::strategy).strategy = strategy.name;
  if (!strategy.variants.empty())
    s.set(Key::variant).variant =
        strategy.variants[draw.up_to(std::ssize(strategy.variants) - 1)].name;
  s.set(Key::world_size).world_size = draw.between(1, draw.one_in(4) ? 12 : 4);
  s.set(Key::num_workers).num_workers = draw.up_to(4);
  const bool one_row = strategy.name == "nemo-tarred" && s.variant != "asr-scatter";
  s.set(Key::batch_size).batch_size = one_row ? 1 : draw.between(1, 6);
  const Count largest = draw.one_in(2) ? 8 : 60;
  for (Count sources = draw.between(1, draw.one_in(2) ? 4 : 24); sources > 0; --sources)
    s.set(Key::rows).rows.push_back(draw.up_to(largest));
  s.set(Key::drop_last).drop_last = draw.one_in(3);
  if (draw.one_in(4)) s.set(Key::min_batch_size).min_batch_size = draw.up_to(s.batch_size);

  if (s.variant == "with-epoch" || s.variant == "resampled")
    s.set(Key::epoch_rows).epoch_rows = draw.between(1, 50);
  if (s.variant == "batched") s.set(Key::epoch_batches).epoch_batches = draw.between(1, 15);
  if (strategy.keys.contains(Key::part_rows) && draw.one_in(2))
    s.set(Key::part_rows).part_rows = draw.between(1, 20);
  if (strategy.keys.contains(Key::num_nodes)) {
    s.set(Key::num_nodes).num_nodes = draw.between(1, 4);
    s.world_size = s.num_nodes * draw.between(1, 3);
    s.set(Key::num_canonical_nodes).num_canonical_nodes =
        draw.one_in(2) ? s.num_nodes * draw.between(1, 5) : draw.between(1, 2);
  }
  if (strategy.keys.contains(Key::checkpoint) && s.rows[0] > 0 && draw.one_in(4)) {
    const Count start = draw.up_to(s.rows[0] - 1);
    s.set(Key::checkpoint).checkpoint = {
        {fmt::format("s0:{}", start), draw.between(start, s.rows[0] - 1)}};
  }
  if (strategy.keys.contains(Key::batches)) {
    unset_key(s, Key::rows);
    for (Count rank = 0; rank < s.world_size; ++rank) {
      s.set(Key::batches)
          .batches.push_back(
              {{s.batch_size, draw.between(3, 5)}, {draw.up_to(s.batch_size), draw.up_to(1)}});
    }
  }
}

void draw_loop(Choices& draw, Scenario& s) {
  if (draw.one_in(3)) s.set(Key::mode).mode = static_cast<Mode>(draw.up_to(2));
  if (draw.one_in(2)) s.set(Key::grad_accum).grad_accum = draw.between(2, 4);
  s.set(Key::sync).sync = static_cast<Sync>(draw.up_to(2));
  s.set(Key::flush_accum).flush_accum = draw.one_in(3);
  s.set(Key::batch_norm).batch_norm = draw.one_in(4);
  if (draw.one_in(4)) s.set(Key::has_buffers).has_buffers = draw.one_in(2);
  if (draw.one_in(8)) s.set(Key::needs_rows).needs_rows = draw.between(1, 4);
  if (draw.one_in(8)) s.set(Key::pipeline).pipeline = draw.one_in(2);
  if (draw.one_in(6)) s.set(Key::join).join = true;
  if (draw.one_in(4)) s.set(Key::coverage).coverage = static_cast<RowUse>(draw.up_to(2));
  if (draw.one_in(5)) s.set(Key::limit_batches).limit_batches = BatchLimit{draw.up_to(12)};
  if (draw.one_in(10)) s.set(Key::declared_steps).declared_steps = PerRank{{draw.up_to(12)}};
  if (draw.one_in(10)) s.set(Key::max_unread).max_unread = draw.up_to(4);
  if (draw.one_in(10)) s.set(Key::max_repeated).max_repeated = draw.up_to(4);
  if (draw.one_in(3)) s.set(Key::epochs).epochs = draw.between(2, 3);
  if (draw.one_in(3)) s.set(Key::epoch_end).epoch_end = static_cast<EpochEnd>(draw.up_to(2));
  if (draw.one_in(5)) s.set(Key::max_steps).max_steps = draw.between(1, 12);
  if (s.max_steps && draw.one_in(4)) s.set(Key::endless).endless = true;
  if (draw.one_in(3)) s.set(Key::trainer).trainer = static_cast<TrainerId>(draw.between(1, 2));
  if (draw.one_in(3)) s.set(Key::wrapper).wrapper = static_cast<WrapperId>(draw.between(1, 4));
  if (draw.one_in(4)) s.set(Key::reshard_after_forward).reshard_after_forward = false;
  if (draw.one_in(4))
    s.set(Key::eval_collective).eval_collective = static_cast<EvalCollective>(draw.up_to(2));
}

}  // namespace

Scenario scenario(std::string keys) {
  std::ranges::replace(keys, '\'', '"');
  return scenario_from_json("{" + keys + "}");
}

std::string summary(const Judgement& judgement) {
  std::string text;
  for (const Finding& finding : judgement.findings)
    text += fmt::format(" {}:{}", name_of(finding.severity), name_of(finding.id));
  for (const UnknownReason unknown_reason : judgement.unknown_reasons)
    text += fmt::format(" ?{}", name_of(unknown_reason));
  return text.erase(0, 1);
}

std::string flags_of(const Scenario& scenario) { return shell_command(to_flags(scenario)); }

Scenario random_scenario(const Strategy& strategy, Choices& choices) {
  Scenario drawn;
  draw_loader(strategy, choices, drawn);
  draw_loop(choices, drawn);
  drawn.set(Key::shuffle_shards);  // Some variants shuffle unless told not to.
  return drawn;
}

}  // namespace lockstep::test
