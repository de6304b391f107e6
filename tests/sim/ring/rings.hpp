// Short ways to make a ring and to read its result.
#pragma once

#include <fmt/format.h>

#include "sim/model/scenario/reading.hpp"
#include "sim/ring/ring.hpp"
#include "tests/support/helpers.hpp"

namespace lockstep::test {

using namespace lockstep::ring;

inline Ring ring_of(std::string_view json) { return Ring(scenario_from_json(json)); }

inline Ring ring_of(RingScheme scheme, std::vector<Count> elements, Count world_size) {
  Scenario scenario;
  scenario.set(Key::scheme).scheme = scheme;
  scenario.set(Key::elements).elements = PerRank{std::move(elements)};
  scenario.set(Key::world_size).world_size = world_size;
  return Ring(scenario);
}

/// The verdict, the outcome and the findings: "unsafe completed ring-gap ring-wrong-sum".
inline std::string summary(const RingResult& result) {
  std::string text =
      fmt::format("{} {}", name_of(result.judgement.verdict()), name_of(result.outcome));
  for (const Finding& finding : result.judgement.findings)
    text += fmt::format(" {}", name_of(finding.id));
  return text;
}

inline Finding finding_of(const RingResult& result, FindingId id) {
  const Finding* finding = result.judgement.find(id);
  BOOST_REQUIRE_MESSAGE(finding != nullptr, name_of(id) << " is not in: " << summary(result));
  return *finding;
}

}  // namespace lockstep::test
