#include "fuzz/subjects/ring_subject.hpp"

#include "fuzz/subjects/subject_oracle.hpp"
#include "sim/base/error.hpp"
#include "sim/base/json.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/ring/protocol.hpp"

namespace lockstep::fuzz {
namespace {

class AnsweredProtocol final : public ring::RingProtocol {
 public:
  AnsweredProtocol(const ring::Ring& ring, const Value& answer) : RingProtocol(ring) {
    const Value* listed = answer.find("chunks");
    if (listed == nullptr || listed->as_array() == nullptr ||
        std::ssize(*listed->as_array()) != world_size())
      bad_input("expected `chunks`, with one for each of {} ranks", world_size());
    for (const Value& chunk : *listed->as_array()) {
      const Array* bounds = chunk.as_array();
      if (bounds == nullptr || bounds->size() != 2)
        bad_input("a chunk is [start, end], not {}", chunk.describe());
      const Count start = whole_number(bounds->front(), "a chunk's start", 0, kMaxCount);
      const Count end = whole_number(bounds->back(), "a chunk's end", 0, kMaxCount);
      // Partitioners that round up give their last ranks a start past the end, for no elements.
      chunks_.push_back(start < end ? RingChunk{start, end}
                                    : RingChunk{ring.elements(0), ring.elements(0)});
    }
  }

  RingChunk chunk(Count /*rank*/, Count index, Count /*pass*/) const override {
    return chunks_[index];
  }

 private:
  std::vector<RingChunk> chunks_;
};

}  // namespace

ring::RingResult play_chunks(const ring::Ring& ring, std::string_view answer) {
  return ring::check_ring(AnsweredProtocol(ring, parse_json(answer, "line")),
                          {.budget = 5'000'000});
}

Violations RingSubjectOracle::judge(const Scenario& scenario) {
  const ring::Ring ring(as_subject_sees_it(scenario));
  ring::RingResult result;
  std::string line;
  Violations violations = unless_subject_fails(*planner_, line, [&] {
    result = play_chunks(ring, line = planner_->ask(to_json(to_value(ring.scenario()))));
    return Violations();
  });
  for (const FindingId id : result.judgement.errors())
    violations.push_back({.id = std::string(name_of(id)), .answer = line});
  if (violations.empty() && result.judgement.verdict() == Verdict::unknown)
    bad_input("the ring is too large to simulate");
  return violations;
}

}  // namespace lockstep::fuzz
