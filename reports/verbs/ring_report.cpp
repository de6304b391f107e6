#include "reports/verbs/ring_report.hpp"

#include "reports/messages/ring.hpp"
#include "reports/verbs/sections.hpp"

namespace lockstep::reports {
namespace {

void write_run(JsonWriter& json, const ring::RingRun& run) {
  json.field("transfers", run.transfers);
  json.field("hash", fmt::format("{:016x}", run.hash));
  json.key("waits").array(run.waits, [&](const ring::RingWait& wait) {
    json.object([&] {
      json.field("rank", wait.rank);
      json.field("peer", wait.peer);
      json.field("call", wait.call);
      json.field("pass", wait.pass);
      json.field("round", wait.round);
      json.field("peer_returned", wait.peer_returned);
    });
  });
  json.field("signals_set", run.signals_set);
  json.key("signals").array(run.signals, [&](const ring::RingSignal& signal) {
    json.object([&] {
      json.field("rank", signal.rank);
      json.field("peer", signal.peer);
      json.field("round", signal.round);
      json.field("credits", signal.credits);
    });
  });
}

void write_ring(JsonWriter& json, const Scenario& scenario, const ring::RingResult& result) {
  write_judgement(json, result.judgement, scenario);
  json.field("outcome", name_of(result.outcome));
  json.key("chunks").array(result.chunks, [&](const RingChunk& chunk) {
    json.value({chunk.start, chunk.end});
  });
  json.field("passes", result.passes);
  if (result.outcome != Outcome::unknown) {
    json.field("moved", name_of(result.moved));
    json.field("orders", result.orders);
    json.field("calls_skipped", result.calls_skipped);
    json.field("passes_skipped", result.passes_skipped);
    json.field("buffers_untouched", result.buffers_untouched());
    write_run(json, result.run);
  }
  write_assumptions(json, ring_assumptions(scenario));
  write_scenario(json, scenario);
}

}  // namespace

Report ring_report(const ring::Ring& ring, const ring::RingResult& result,
                   const explore::LazyHints& hints) {
  return {.text = [&] { return ring_text(ring, result, hints); },
          .json = [&](JsonWriter& json) { write_ring(json, ring.scenario(), result); },
          .cases =
              [&] {
                return single_case(result.judgement, ring.scenario(),
                                   ring_text(ring, result, hints));
              },
          .html = [&] { return ring_html(ring, result, hints); }};
}

}  // namespace lockstep::reports
