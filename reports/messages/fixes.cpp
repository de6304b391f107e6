#include "reports/messages/fixes.hpp"

#include <fmt/format.h>
#include <iterator>

#include "reports/messages/words.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/check/promises/promise_checker.hpp"
#include "sim/model/scenario/flags.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::reports {
namespace {

/// These instructions are used for any key that the strategy has no instruction of its own for.
constexpr auto kDataLoaderSpellings = std::to_array<Spelling>({
    {Key::drop_last, "Use `DataLoader(..., drop_last={DropLast})`."},
    {Key::batch_size, "Use `DataLoader(..., batch_size={value})`."},
    {Key::num_workers, "Use `DataLoader(..., num_workers={value})`."},
    {Key::world_size,
     "Launch with a world size of {value} (for torchrun, --nnodes times --nproc-per-node)."},
    {Key::join,
     "Run the loop inside `with Join([ddp_model]):`, from torch.distributed.algorithms.join."},
    {Key::stop_together, "Loop over `stop_together(loader)`, from lockstep.torch."},
    {Key::limit_batches, "Stop each pass on every rank with `islice(loader, {value})`."},
    {Key::declared_steps,
     "Tell the trainer and its learning-rate schedule that a pass has {value} batches."},
    {Key::flush_accum, "Take an optimizer step at the end of each epoch."},
    {Key::coverage, "Say so, if the loop discards the padding as gather_for_metrics does."},
    {Key::max_unread, "Accept the loss."},
    {Key::max_repeated, "Accept the repeats."},
    {Key::timeout_s, "Give init_process_group a timeout of {value} seconds."},
    {Key::session_counts,
     "Broadcast the session ids first, and fetch the counts once on each rank."},
    {Key::session_retries, "Retry a refused request up to {value} times, with back-off."},
    {Key::checkpoint_rule, "Save the last row that was trained on in each chunk, by its position.",
     "consumed"},
    {Key::checkpoint_rule, "Save the epoch, and the batches that were trained on since it began.",
     "step-count"},
    {Key::session_refresh_s, "Renew the read sessions every {value} seconds."},
    {Key::session_ttl_s, "Open read sessions that live for {value} seconds."},
    {Key::shuffle_buffer, "Shuffle before the rows are split, and not in a buffer."},

    {Key::batch_cost_size, "Cut batches by rows, and not by cost."},
});

std::string value_words(const Scenario& scenario, Key key) {
  const Value value = info(key).write(scenario);
  return value.as_text() != nullptr ? *value.as_text() : to_json(value);
}

/// The user has to change these keys. Other changed keys only keep the scenario consistent.
KeySet real_changes(const Job& before, const explore::Fix& fix) {
  KeySet keys = (fix.changed & fix.scenario.given) - KeySet{Key::pipeline, Key::epochs};
  if (fix.scenario.world_size == before.shape().world_size) keys.erase(Key::world_size);
  if (before.scenario().rows.empty()) keys.erase(Key::rows);
  return keys;
}

std::optional<std::string> spelled(const Job& after, Key key, const std::string& value) {
  constexpr auto kStages = names("train", "val", "predict");
  const Scenario& scenario = after.scenario();
  std::array<std::span<const Spelling>, 3> tables{after.loop().trainer->spellings,
                                                  after.strategy().spellings, kDataLoaderSpellings};
  if (after.strategy().ignores_trainer_settings && key != Key::strategy)
    std::swap(tables[0], tables[1]);
  for (const std::span<const Spelling> table : tables) {
    for (const Spelling& spelling : table) {
      if (spelling.key != key || spelling.mode.value_or(scenario.mode) != scenario.mode) continue;
      if (!spelling.value.empty() && spelling.value != value) continue;
      return fmt::format(fmt::runtime(spelling.words), fmt::arg("value", value),
                         fmt::arg("drop_last", after.shape().drop_last),
                         fmt::arg("DropLast", after.shape().drop_last ? "True" : "False"),
                         fmt::arg("min_batch_size", after.shape().min_batch_size),
                         fmt::arg("stage", kStages[static_cast<std::size_t>(scenario.mode)]),
                         fmt::arg("batch_size", scenario.batch_size),
                         fmt::arg("num_workers", scenario.num_workers),
                         fmt::arg("grad_accum", scenario.grad_accum),
                         fmt::arg("least_batch", check::promised_batch(after)));
    }
  }
  return std::nullopt;
}

std::string reshard_words(const Job& after) {
  if (after.strategy().source_per == SourcePer::entry) return "Read all the rows as one table.";
  const std::vector<Count>& rows = after.scenario().rows;
  const auto [least, most] = std::ranges::minmax(rows);
  const std::string lead = "Write the data again as " + counted(std::ssize(rows), "file");
  if (least != most) {
    return fmt::format("{} of {} or {} rows, the larger ones {}.", lead, number(least),
                       number(most),
                       std::ranges::is_sorted(rows, std::greater()) ? "first" : "evenly spread");
  }
  const auto how = spelled(after, Key::rows, std::to_string(most));
  return fmt::format("{} of {}.{}", lead, counted(most, "row"), how ? " " + *how : "");
}

std::string sentence(const Job& before, const Job& after, Key key) {
  if (key == Key::restarts) {
    const bool is_sooner =
        !std::ranges::equal(before.scenario().restarts, after.scenario().restarts, {},
                            &Restart::downtime_s, &Restart::downtime_s);
    return is_sooner ? "Resume at once, or else start the pass again."
                     : "Resume with the same ranks, workers and batch size.";
  }
  if (key == Key::rows) return reshard_words(after);
  const std::string value = value_words(after.scenario(), key);
  return spelled(after, key, value)
      .value_or(key == Key::variant ? fmt::format("Use {}.", after.variant().about)
                                    : fmt::format("Set {} to {}.", info(key).name, value));
}

}  // namespace

std::span<const Spelling> usual_spellings() { return kDataLoaderSpellings; }

std::string change_words(const Job& before, const explore::Fix& fix) {
  std::vector<std::string> parts;
  for (const Key key : real_changes(before, fix)) {
    parts.push_back(
        key == Key::rows
            ? fmt::format("reshard into {}", counted(std::ssize(fix.scenario.rows), "source"))
            : fmt::format("{} {}", info(key).name, value_words(fix.scenario, key)));
  }
  return listed(parts);
}

std::vector<std::string> library_words(const Job& before, const explore::Fix& fix) {
  std::vector<std::string> sentences;
  const Job after(fix.scenario);
  KeySet keys = real_changes(before, fix);
  // The instruction for a new loader already includes these settings.
  if (!fix.keeps_loader())
    keys = keys - KeySet{Key::batch_size, Key::drop_last, Key::min_batch_size};
  for (const Key key : keys) sentences.push_back(sentence(before, after, key));
  if (!fix.keeps_loader() && !before.strategy().when_replaced.empty())
    sentences.emplace_back(before.strategy().when_replaced);
  return sentences;
}

std::string hint_words(const Scenario& before, const explore::Fix& hint) {
  std::vector<std::string> flags;
  std::vector<std::string> removed;
  for (const Key key : hint.changed) {
    if (!hint.scenario.given.contains(key)) {
      if (key == Key::batches) continue;  // The new loader makes its own batches.
      removed.push_back(flag_name(info(key)));
    } else {
      std::ranges::move(to_flags(hint.scenario, key), std::back_inserter(flags));
    }
  }
  std::string words = shell_command(flags);
  if (!removed.empty()) words += ", without " + listed(removed);
  if (before.elements) return words;
  words += fmt::format(": {}", fmt::join(library_words(Job(before), hint), " "));
  if (hint.unread == 0 && hint.repeated == 0) return words;
  return fmt::format("{} That leaves {} unread, and {} repeated.", words,
                     counted(hint.unread, "row"), number(hint.repeated));
}

}  // namespace lockstep::reports
