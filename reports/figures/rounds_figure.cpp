#include <set>

#include "reports/figures/figures.hpp"
#include "reports/html/lanes.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/words.hpp"
#include "sim/ring/result.hpp"

namespace lockstep::reports {
namespace {

constexpr Count kGap = -1;

/// The result lists `first` and the next `few` indices, `wanted` and `last`, with kGap at each gap.
std::vector<Count> abridged(Count first, Count last, Count few, std::set<Count> wanted) {
  for (Count index = first; index <= std::min(last, first + few); ++index) wanted.insert(index);
  wanted.insert(last);
  std::vector<Count> shown;
  for (const Count index : wanted) {
    if (index < first || index > last) continue;
    if (!shown.empty() && shown.back() + 1 != index) shown.push_back(kGap);
    shown.push_back(index);
  }
  return shown;
}

Markup round_cell(const ring::Ring& ring, Count rank, Count round, const ring::RingWait* wait) {
  if (round == kGap) return markup("<td>&hellip;</td>");
  if (wait != nullptr && wait->round == round) {
    return markup(R"(<td class="{}" title="call {}, pass {}">waits&nbsp;for&nbsp;{}</td>)",
                  class_of(Ink::fault), wait->call, wait->pass, wait->peer);
  }
  const bool never_comes = ring.elements(rank) == 0 || (wait != nullptr && round > wait->round);
  if (never_comes) return markup("<td></td>");
  if (round == ring::closing_round(ring.scenario().world_size)) return markup("<td>&middot;</td>");
  const RingRound move = ring.partition(rank).round(rank, round - 1);
  return markup(R"(<td class="{}">{}{}</td>)", class_of(move.adds ? Ink::solid : Ink::pale),
                move.adds ? "+" : "", move.receive_chunk);
}

}  // namespace

Markup rounds_figure(const ring::Ring& ring, const ring::RingResult& result) {
  constexpr std::size_t kMostWaits = 3;
  const Count ranks = ring.scenario().world_size;
  if (ranks == 1) return {};
  const std::vector<ring::RingWait>& waits = result.run.waits;
  const Count closing = ring::closing_round(ranks);
  std::set<Count> wanted_ranks;
  std::set<Count> wanted_rounds{ranks - 2, ranks - 1, ranks, ranks + 1, closing - 1};
  for (const ring::RingWait& wait : std::span(waits).first(std::min(waits.size(), kMostWaits))) {
    wanted_ranks.insert({wait.rank, wait.peer});
    wanted_rounds.insert(wait.round);
  }
  const std::vector<Count> rounds = abridged(1, closing, ranks <= 10 ? closing : 5, wanted_rounds);

  Markup rows = markup("<tr><th>round</th>");
  for (const Count round : rounds) {
    rows += markup("<th>{}</th>", round == kGap      ? ""
                                  : round == closing ? "barrier"
                                                     : number(round));
  }
  for (const Count rank : abridged(0, ranks - 1, 8, wanted_ranks)) {
    if (rank == kGap) {
      rows += markup("</tr>\n<tr><th>&hellip;</th>");
      continue;
    }
    const auto wait = std::ranges::find(waits, rank, &ring::RingWait::rank);
    rows += markup("</tr>\n<tr><th>rank {}</th>", rank);
    for (const Count round : rounds)
      rows += round_cell(ring, rank, round, wait == waits.end() ? nullptr : &*wait);
  }
  return section(
      "Rounds",
      markup(
          "<p class=\"note\">The chunk that each rank is to take from its neighbour in each round "
          "of a pass.</p><div class=\"wide\" tabindex=\"0\"><table class=\"rounds\">{}</tr></table>"
          "</div><ul class=\"legend\">{}{}{}</ul>",
          rows, legend_item(Ink::solid, "+ adds it to its own (reduce-scatter)"),
          legend_item(Ink::pale, "copies the finished sum (all-gather)"),
          waits.empty() ? Markup{} : legend_item(Ink::fault, "waits for that rank for ever")));
}

}  // namespace lockstep::reports
