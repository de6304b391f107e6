#include "fuzz/libfuzzer/explain_targets.hpp"

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/explain/dumps/dump.hpp"
#include "sim/explain/judge/conclusion.hpp"
#include "sim/explain/logs/log_reader.hpp"

namespace lockstep::fuzz {
namespace {

/// A number of six digits in the input makes a job that takes a second under the sanitizers.
constexpr Count kMostRanksJudged = 4096;

/// The judge must accept whatever a reader gives it, so it may throw nothing.
std::string flaw_of(explain::Evidence evidence) {
  if (std::max(evidence.world_size, evidence.least_world_size) > kMostRanksJudged) return "";
  const explain::ExplainedAttempt attempt = explain::conclude(std::move(evidence));
  if (!attempt.finding && !attempt.suspects.empty()) return "there are suspects and no finding";
  Count ranks = 0;
  Count suspects = 0;
  for (const explain::RankRow& row : attempt.rows) {
    ranks += row.ranks.size();
    suspects += row.is_suspect ? row.ranks.size() : 0;
  }
  if (suspects != attempt.suspects.size()) return "a suspect has no row";
  return attempt.verdict() == Verdict::safe || ranks == attempt.world_size
             ? ""
             : "the rows do not hold each rank once";
}

std::vector<explain::Evidence> read_in_pieces(std::string_view log, std::size_t piece) {
  explain::LogReader reader(0);
  for (std::size_t at = 0; at < log.size(); at += piece) reader.read(log.substr(at, piece));
  return std::move(reader).finish();
}

}  // namespace

std::string explain_log(std::string_view input) {
  input = input.substr(0, 1 << 16);  // A longer line is read in parts.
  std::vector<explain::Evidence> whole = read_in_pieces(input, input.size() + 1);
  const std::vector<explain::Evidence> cut = read_in_pieces(input, 37);
  const auto are_alike = [](const explain::Evidence& one, const explain::Evidence& other) {
    return one.ranks.size() == other.ranks.size() && !one.contradicts(other) &&
           one.shows_failure() == other.shows_failure();
  };
  if (!std::ranges::equal(whole, cut, are_alike)) return "the size of the pieces matters";
  std::string flaws;
  for (explain::Evidence& evidence : whole) flaws += flaw_of(std::move(evidence));
  return flaws;
}

std::string explain_dumps(std::string_view input) {
  constexpr std::string_view kBetween = "\n----\n";
  explain::Evidence evidence;
  explain::Tree tree;
  for (Count rank = 0; rank < 4 && !input.empty(); ++rank) {
    const std::string_view dump = input.substr(0, input.find(kBetween));
    input.remove_prefix(std::min(dump.size() + kBetween.size(), input.size()));
    try {
      evidence.absorb(explain::read_dump(dump, rank, rank, tree));
    } catch (const InputError&) {
      // A damaged dump is passed over.
    }
  }
  return flaw_of(std::move(evidence));
}

}  // namespace lockstep::fuzz
