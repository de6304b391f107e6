#include <fmt/core.h>

#include "fuzz/oracles/own_oracle.hpp"

namespace lockstep::fuzz {

void OwnOracle::judge_ring(const Scenario& scenario) {
  const ring::Ring ring(as_mutant_has_it(scenario));
  const bool planted = mutant_ != nullptr && mutant_->protocol != nullptr;
  const std::unique_ptr<ring::RingProtocol> protocol =
      planted ? mutant_->protocol(ring) : std::make_unique<ring::RingProtocol>(ring);
  const ring::RingResult result = ring::check_ring(*protocol, {.budget = 1'000'000}, order_);
  const Verdict verdict = result.judgement.verdict();

  const std::vector<Count>& lengths = scenario.elements->values;
  const Count ranks = ring.scenario().world_size;
  const bool alike = std::ranges::adjacent_find(lengths, std::not_equal_to()) == lengths.end();
  const bool loses_tail = scenario.scheme == RingScheme::truncate && lengths[0] % ranks != 0;
  const bool is_asked_about =
      (loses_tail && asked_about.contains(Key::scheme)) ||
      (scenario.signal_reset != SignalReset::subtract && asked_about.contains(Key::signal_reset));
  if (is_asked_about && alike && verdict == Verdict::unsafe)
    return fail("ring-sum",
                fmt::format("the ring ends in {}", name_of(result.judgement.findings.front().id)));
  if (!alike || loses_tail) {
    if (verdict == Verdict::safe) fail("ring-proof", "a ring that cannot be right is called safe");
    if (!alike && scenario.agree && result.outcome != Outcome::unknown &&
        (result.outcome != Outcome::crashed || !result.buffers_untouched())) {
      fail("ring-agrees", "ranks that compared their sizes did not fail together");
    }
    return;
  }
  if (scenario.signal_reset == SignalReset::subtract && verdict == Verdict::unsafe) {
    fail("ring-sum",
         fmt::format("a sound ring ends in {}", name_of(result.judgement.findings.front().id)));
  }
  if (scenario.scheme != RingScheme::balanced || result.chunks.empty()) return;
  const auto [least, most] = std::ranges::minmax(
      result.chunks, {}, [](const RingChunk& chunk) { return chunk.end - chunk.start; });
  if ((most.end - most.start) - (least.end - least.start) > 1)
    fail("ring-balance", "balanced chunks differ by more than one element");
}

}  // namespace lockstep::fuzz
