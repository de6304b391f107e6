#include "reports/messages/findings.hpp"
#include "reports/messages/ring.hpp"
#include "reports/messages/words.hpp"

namespace lockstep::reports {
namespace {

std::string range_words(const Finding& finding) {
  return fmt::format("[{}, {})", finding[Fact::start], finding[Fact::end]);
}

std::string span_words(const Finding& finding) {
  return fmt::format("{}, {},", counted(finding[Fact::elements], "element"), range_words(finding));
}

Message gap(const Finding& finding, const Scenario& scenario) {
  return {
      "some elements are never reduced",
      fmt::format("The {} scheme leaves {} in no chunk, so each rank keeps its own values there.",
                  name_of(scenario.scheme), span_words(finding))};
}

Message overlap(const Finding& finding, const Scenario& scenario) {
  if (finding.cause == Cause::overrun) {
    return {"a transfer runs past its end",
            fmt::format("A transfer takes in {} past the end of its chunk or of the buffer.",
                        span_words(finding))};
  }
  return {"some elements are reduced twice",
          fmt::format("The {} scheme puts {} in two chunks, so inputs are added twice there.",
                      name_of(scenario.scheme), span_words(finding))};
}

Message size_mismatch(const Finding& finding, const Scenario& scenario) {
  std::string sizes =
      fmt::format("Rank {} passes {}, but rank {} passes {}.", finding.ranks.front(),
                  counted(finding[Fact::elements], "element"), finding[Fact::peer],
                  number(finding[Fact::peer_elements]));
  if (finding.ranks.size() > 1) {
    sizes += fmt::format(" In all, {} differ from rank {}.", rank_words(finding.ranks),
                         finding[Fact::peer]);
  }
  const char* headline = "ranks disagree on the buffer's length";
  if (finding.cause == Cause::refused) {
    return {headline, sizes + " The ranks compare lengths first, so all of them fail together."};
  }
  const char* effect = " Each cuts the buffer by its own length, so their transfers do not match.";
  if (std::ranges::count(scenario.elements->values, 0) > 0) {
    effect = " A rank with no elements returns at once, and the others wait for it for ever.";
  } else if (finding.cause == Cause::stalls) {
    effect =
        " The longer buffer takes more passes, and its rank waits for ever for a peer that has "
        "none left.";
  }
  return {
      finding.cause == Cause::stalls ? "the ring hangs, as ranks disagree on the length" : headline,
      sizes + effect};
}

Message stale_signal(const Finding& finding, const Scenario& scenario) {
  const std::string round = round_words(finding[Fact::round], scenario.world_size);
  const Count call = finding[Fact::call];
  if (finding.cause == Cause::erased_credit) {
    return {
        "a reset erases a signal for the next call",
        fmt::format("Rank {0} is slow to leave call {1}, and rank {2} has already signalled {3} "
                    "of call {4}. Rank {0} then zeroes its signals, which erases that credit, "
                    "and waits for it for ever. It depends on timing, so many runs will pass.",
                    finding.ranks.front(), call - 1, finding[Fact::peer], round, call)};
  }
  return {"a wait passes on an old signal",
          fmt::format("In {} of call {}, rank {} does not wait for rank {}, because a credit from "
                      "an earlier call is still set. It goes on before that rank is ready.",
                      round, call, finding.ranks.front(), finding[Fact::peer])};
}

std::string flaw_words(const Finding& finding, const Scenario& scenario) {
  switch (finding.cause) {
    case Cause::counted_twice: return "a sum that does not count each rank once";
    case Cause::other_call: return "data from another call";
    case Cause::misplaced: return "data that belongs to other elements";
    default:
      return fmt::format("the input of only {} of the {} ranks",
                         number(finding[Fact::contributions]), number(scenario.world_size));
  }
}

Message wrong_sum(const Finding& finding, const Scenario& scenario) {
  const Count wrong = finding[Fact::elements];
  const bool has_more = wrong > finding[Fact::end] - finding[Fact::start];
  return {"the sum is wrong",
          fmt::format(
              "{} {} with a wrong sum, and no error is raised. Rank {} has {}: {}{} holds {}.",
              ranks_do(finding.ranks, "ends", "end"),
              scenario.calls > 1 ? fmt::format("call {}", finding[Fact::call]) : "the call",
              finding.ranks.front(), counted(wrong, "wrong element"), has_more ? "of those, " : "",
              range_words(finding), flaw_words(finding, scenario))};
}

Message hang(const Finding& finding, const Scenario& scenario) {
  return {
      "the ring hangs",
      fmt::format("{} for ever. In {} of call {}, rank {} needs a signal that rank {} never sends.",
                  ranks_do(finding.ranks, "waits", "wait"),
                  round_words(finding[Fact::round], scenario.world_size), finding[Fact::call],
                  finding.ranks.front(), finding[Fact::peer])};
}

}  // namespace

std::optional<Message> word_ring_finding(const Finding& finding, const Scenario& scenario) {
  if (!scenario.elements) return std::nullopt;
  switch (finding.id) {
    case FindingId::ring_gap: return gap(finding, scenario);
    case FindingId::ring_overlap: return overlap(finding, scenario);
    case FindingId::ring_size_mismatch: return size_mismatch(finding, scenario);
    case FindingId::ring_stale_signal: return stale_signal(finding, scenario);
    case FindingId::ring_wrong_sum: return wrong_sum(finding, scenario);
    case FindingId::collective_timeout: return hang(finding, scenario);
    default: return std::nullopt;
  }
}

}  // namespace lockstep::reports
