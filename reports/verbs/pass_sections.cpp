#include "reports/verbs/pass_sections.hpp"

#include <map>

#include "reports/messages/words.hpp"

namespace lockstep::reports {
namespace {

using Row = std::vector<std::string>;

template <class Write>
void by_rank(JsonWriter& json, std::string_view name, const check::PassSummary& pass, Write write) {
  json.key(name).array([&] { pass.for_each_rank(write); });
}

}  // namespace

std::string ranks_table(const check::PassSummary& pass) {
  constexpr std::size_t kShownAtEachEnd = 4;
  std::map<std::pair<Count, std::string>, RankSet> kinds;
  for (const check::RankGroup& group : pass.groups()) {
    kinds[{group.steps, batch_words(pass.batches(group))}].add(group.first, group.ranks);
  }
  const std::size_t hidden =
      kinds.size() > 2 * kShownAtEachEnd + 1 ? kinds.size() - 2 * kShownAtEachEnd : 0;
  std::vector<Row> rows{{"ranks", "batches", "their sizes"}};
  std::size_t index = 0;
  for (const auto& [kind, ranks] : kinds) {
    if (hidden > 0 && index == kShownAtEachEnd)
      rows.push_back(
          {"...", "", fmt::format("{} more kinds of rank", number(static_cast<Count>(hidden)))});
    if (index < kShownAtEachEnd || index >= kShownAtEachEnd + hidden)
      rows.push_back({rank_numbers(ranks), number(kind.first), kind.second});
    ++index;
  }
  return columns("  ", rows);
}

void write_batches(JsonWriter& json, const check::PassSummary& pass) {
  by_rank(json, "steps", pass, [&](const check::RankGroup& group) { json.value(group.steps); });
  by_rank(json, "batches", pass, [&](const check::RankGroup& group) {
    json.array(pass.batches(group), [&](const BatchRun& run) {
      json.value({run.size, run.count});
    });
  });
}

void write_declared_steps(JsonWriter& json, const check::PassSummary& pass) {
  if (!pass.groups().front().declared_steps) return;
  by_rank(json, "declared_steps", pass,
          [&](const check::RankGroup& group) { json.value(*group.declared_steps); });
}

}  // namespace lockstep::reports
