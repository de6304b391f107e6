#include "reports/figures/waits_figure.hpp"

#include <algorithm>
#include <cstdlib>

#include "reports/messages/explanation.hpp"
#include "reports/messages/words.hpp"

namespace lockstep::reports {
namespace {

constexpr Count kMostBoxes = 24;
constexpr Count kBoxPitch = 58;
constexpr Count kBoxHeight = 48;
constexpr Count kBoxWidth = 600;

bool share_a_rank(const RankSet& one, const RankSet& other) {
  auto theirs = other.ranges().begin();
  for (const auto& [first, count] : one.ranges()) {
    while (theirs != other.ranges().end() && theirs->first + theirs->count <= first) ++theirs;
    if (theirs != other.ranges().end() && theirs->first < first + count) return true;
  }
  return false;
}

Markup row_box(const explain::RankRow& row, Count left, Count top) {
  const std::string_view look = row.is_suspect                        ? "suspect"
                                : row.state == explain::State::silent ? "unseen"
                                                                      : "plain";
  const std::string state = state_words(row);
  return markup(
      R"(<g class="{}"><title>{}</title><rect x="{}" y="{}" width="{}" height="{}" rx="8"/>)"
      R"(<text class="who" x="{}" y="{}">{}{}</text><text x="{}" y="{}">{}</text></g>)",
      look, state, left, top, kBoxWidth, kBoxHeight, left + 12, top + 20,
      capitalised(rank_words(row.ranks)), row.is_suspect ? ": suspect" : "", left + 12, top + 38,
      shortened(state, 80));
}

/// It leaves the lower half of one box and enters the upper half of another, so two can cross.
Markup wait_arrow(Count from, Count to, Count left) {
  const Count start = from * kBoxPitch + kBoxHeight * 2 / 3;
  const Count end = to * kBoxPitch + kBoxHeight / 3;
  const Count bend = std::max<Count>(left - 30 - 22 * std::abs(from - to), -10);
  return markup(R"(<path class="wait" d="M{0} {1}C{2} {1} {2} {3} {4} {3}"/>)"
                R"(<path class="tip" d="M{0} {3}l-10 -5v10z"/>)",
                left, start, bend, end, left - 9);
}

}  // namespace

Markup waits_figure(const explain::ExplainedAttempt& attempt) {
  const std::vector<explain::RankRow>& rows = attempt.rows;
  const Count boxes = std::min(std::ssize(rows), kMostBoxes);
  if (boxes == 0) return {};
  const Count left = std::min<Count>(20 + 22 * boxes, 220);
  Markup parts;
  for (Count from = 0; from < boxes; ++from) {
    parts += row_box(rows[from], left, from * kBoxPitch);
    for (Count to = 0; to < boxes; ++to) {
      if (to != from && share_a_rank(rows[from].waits_for, rows[to].ranks))
        parts += wait_arrow(from, to, left);
    }
  }
  const Count left_out = std::ssize(rows) - boxes;
  return markup(
      R"(<div class="wide" tabindex="0"><svg class="waits" role="img" )"
      R"(aria-label="Which ranks wait for which" viewBox="0 -2 {0} {1}" width="{0}" height="{1}">)"
      "{2}</svg></div>\n<p class=\"note\">An arrow points to the ranks that a call lacks.{3}</p>",
      left + kBoxWidth + 2, boxes * kBoxPitch, parts,
      left_out > 0 ? " The table has " + counted(left_out, "more set") + " of ranks." : "");
}

}  // namespace lockstep::reports
