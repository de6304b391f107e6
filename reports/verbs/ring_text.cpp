#include <iterator>

#include "reports/figures/figures.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/ring.hpp"
#include "reports/verbs/ring_report.hpp"
#include "reports/verbs/sections.hpp"

namespace lockstep::reports {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr const char* kAllRingsWell = "every rank ends with the whole sum";

/// The table shows at most `most` items, and then says how many of `total` were left out.
template <class Item, class Cells>
std::string table(std::vector<std::string> heads, const std::vector<Item>& items, Count total,
                  Count most, Cells cells) {
  Rows rows{std::move(heads)};
  const Count shown = std::min(std::ssize(items), most);
  for (Count index = 0; index < shown; ++index) rows.push_back(cells(index, items[index]));
  return columns("  ", rows) +
         (shown < total ? fmt::format("  ... and {} more\n", number(total - shown)) : "");
}

std::string chunks_text(const ring::Ring& ring, const ring::RingResult& result) {
  const Scenario& scenario = ring.scenario();
  const bool lengths_differ = result.judgement.find(FindingId::ring_size_mismatch) != nullptr;
  return fmt::format(
      "\n{}{} on {}, cut by {}{}\n{}", lengths_differ ? "Rank 0's " : "",
      counted(ring.elements(0), "element"), counted(scenario.world_size, "rank"),
      name_of(scenario.scheme), result.passes > 1 ? " in " + counted(result.passes, "pass") : "",
      table({"chunk", "elements", "range"}, result.chunks, result.passes * scenario.world_size, 16,
            [](Count index, const RingChunk& chunk) -> Rows::value_type {
              return {std::to_string(index), number(chunk.end - chunk.start),
                      fmt::format("[{}, {})", chunk.start, chunk.end)};
            }));
}

std::string simulated_words(const Scenario& scenario, const ring::RingResult& result) {
  const bool whole = result.moved == ring::RingMoves::chunks;
  std::string words =
      fmt::format("Simulated {}; {} moved {}.",
                  result.orders == 1 ? "one adverse order"
                                     : counted(result.orders, "order") + ", the most adverse first",
                  result.orders == 1 ? "it" : "the last",
                  counted(result.run.transfers, whole ? "whole chunk" : "tile"));
  if (whole) words += " Moving tiles would pass the work budget.";
  if (result.calls_skipped > 0) {
    words += fmt::format(" The first {} of the {} calls stand for the rest.",
                         scenario.calls - result.calls_skipped, number(scenario.calls));
  }
  if (result.passes_skipped > 0) {
    words += fmt::format(" It skipped {} that the next one repeats at another offset.",
                         counted(result.passes_skipped, "pass"));
  }
  return words;
}

std::string waits_text(const Scenario& scenario, const std::vector<ring::RingWait>& waits) {
  const bool in_passes = std::ranges::any_of(waits, [](const auto& wait) { return wait.pass > 1; });
  return "\nWaiting for ever\n" +
         table({"rank", "call", "in", "for"}, waits, std::ssize(waits), 8,
               [&](Count, const ring::RingWait& wait) -> Rows::value_type {
                 return {std::to_string(wait.rank), number(wait.call),
                         round_words(wait.round, scenario.world_size) +
                             (in_passes ? ", pass " + number(wait.pass) : ""),
                         fmt::format("rank {}{}", wait.peer,
                                     wait.peer_returned ? ", which has returned" : "")};
               });
}

std::string signals_text(const Scenario& scenario, const ring::RingRun& run) {
  return fmt::format("\n{} left set, unfit for another call\n",
                     counted(run.signals_set, "signal")) +
         table({"rank", "from", "for", "credits"}, run.signals, run.signals_set, 6,
               [&](Count, const ring::RingSignal& signal) -> Rows::value_type {
                 return {std::to_string(signal.rank), fmt::format("rank {}", signal.peer),
                         round_words(signal.round, scenario.world_size), number(signal.credits)};
               });
}

std::string outcome_text(const Scenario& scenario, const ring::RingResult& result) {
  if (result.outcome == Outcome::unknown) return "\nOutcome: unknown, past the work budget\n";
  const ring::RingRun& run = result.run;
  std::string text = fmt::format("\nOutcome: {}\n", name_of(result.outcome));
  if (run.transfers > 0) text += paragraph("  ", simulated_words(scenario, result));
  if (result.buffers_untouched()) text += "  No data moved, so every buffer is untouched.\n";
  if (run.signals_set == 0) text += "  All signals are clear.\n";
  if (scenario.calls == 1 && scenario.signal_reset != SignalReset::subtract && run.transfers > 0)
    text += "  This reset is faulty, but only a second call (--calls) can show it.\n";
  if (!run.waits.empty()) text += waits_text(scenario, run.waits);
  if (run.signals_set > 0) text += signals_text(scenario, run);
  return text;
}

}  // namespace

std::string ring_text(const ring::Ring& ring, const ring::RingResult& result,
                      const explore::LazyHints& hints) {
  const Scenario& scenario = ring.scenario();
  return headline(result.judgement, scenario, kAllRingsWell, result.outcome) + "\n" +
         findings_text(result.judgement, scenario) + outcome_text(scenario, result) +
         chunks_text(ring, result) + assumptions_text(ring_assumptions(scenario)) +
         hints_text(scenario, hints());
}

std::string ring_html(const ring::Ring& ring, const ring::RingResult& result,
                      const explore::LazyHints& hints) {
  const Scenario& scenario = ring.scenario();
  const Judgement& judgement = result.judgement;
  return (banner(judgement.verdict(),
                 headline(judgement, scenario, kAllRingsWell, result.outcome)) +
          findings_html(judgement, scenario) + chunks_figure(ring, result) +
          rounds_figure(ring, result) + paragraphs_html(outcome_text(scenario, result)) +
          assumptions_html(ring_assumptions(scenario)) + hints_html(scenario, hints()))
      .html;
}

}  // namespace lockstep::reports
