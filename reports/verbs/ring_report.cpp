#include "reports/verbs/ring_report.hpp"

#include "reports/verbs/sections.hpp"

namespace lockstep {
namespace {

std::string ring_text(const Ring& ring, const RingResult& result) {
  constexpr std::size_t kMostChunks = 16;
  const Scenario& scenario = ring.scenario();
  std::vector<std::vector<std::string>> rows{{"chunk", "elements", "range"}};
  for (std::size_t index = 0; index < std::min(result.chunks.size(), kMostChunks); ++index) {
    const auto [start, end] = result.chunks[index];
    rows.push_back(
        {std::to_string(index), number(end - start), fmt::format("[{}, {})", start, end)});
  }
  if (result.chunks.size() > kMostChunks)
    rows.push_back({"...", "", "--format json lists them all"});
  return fmt::format("{}\n{}\n{} on {}, cut by {}\n{}{}",
                     headline(result.judgement, scenario, "the chunks tile the buffer"),
                     findings_text(result.judgement, scenario),
                     counted(ring.elements(0), "element"), counted(scenario.world_size, "rank"),
                     name_of(scenario.scheme), columns("  ", rows),
                     hints_text(result.judgement, scenario));
}

}  // namespace

Report ring_report(const Ring& ring, const RingResult& result) {
  return {.text = [&] { return ring_text(ring, result); },
          .json =
              [&](JsonWriter& json) {
                write_judgement(json, result.judgement, ring.scenario());
                json.field("outcome", name_of(result.outcome));
                json.key("chunks").array(result.chunks, [&](const RingChunk& chunk) {
                  json.value({chunk.start, chunk.end});
                });
                write_scenario(json, ring.scenario());
              },
          .cases = [&] { return single_case(result.judgement, ring_text(ring, result)); }};
}

}  // namespace lockstep
