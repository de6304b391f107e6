// Finds the errors in a ring's sizes and chunks, which need no simulation.
#pragma once

#include "sim/ring/protocol.hpp"

namespace lockstep::ring {

/// Finds ranks whose length is not the commonest one.
void judge_sizes(const Ring& ring, Judgement& judgement);

/// Finds elements that a rank puts in no chunk, or in two, in passes [first_pass, end_pass).
void judge_chunks(const RingProtocol& protocol, Count rank, Count first_pass, Count end_pass,
                  Judgement& judgement);

/// Adds an error about a span of elements, unless the span is empty or the error is there already.
void report_span(Judgement& judgement, FindingId id, RingChunk span, Cause cause = Cause::plain);

}  // namespace lockstep::ring
