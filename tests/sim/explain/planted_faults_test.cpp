// The simulator plays a job with one planted fault. Its ranks' last states are written as logs and
// dumps, which are then spoiled, and `explain` must name that rank or none.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/simulate/simulate.hpp"
#include "tests/support/dead_jobs.hpp"
#include "tests/support/jobs.hpp"

using namespace lockstep;
using namespace lockstep::test;

namespace {

using enum LastState::Does;

struct Planted {
  Count culprit = 0;
  std::vector<LastState> states;
};

template <class Visit>
void for_each_rank(const RankSet& ranks, Visit visit) {
  for (const auto& [first, count] : ranks.ranges()) {
    for (Count rank = first; rank < first + count; ++rank) visit(rank);
  }
}

/// One rank has too few batches, too many, or a last one on which BatchNorm raises.
Planted play(Choices& choices) {
  const Count world_size = choices.between(3, 12);
  const Count culprit = choices.up_to(world_size - 1);
  const Count steps = choices.between(3, 9);
  std::vector<std::string> batches(world_size, fmt::format("[[4,{}]]", steps));
  const std::array faults{fmt::format("[[4,{}]]", steps - 1), fmt::format("[[4,{}]]", steps + 1),
                          fmt::format("[[4,{}],[1,1]]", steps - 1)};
  batches[culprit] = faults[choices.up_to(2)];
  const simulate::SimulationResult result = simulate::simulate_job(job(fmt::format(
      "'strategy':'explicit','batch_size':4,'batch_norm':true,'has_buffers':false,'batches':[{}],'"
      "epoch_end':'{}','seed':{}",
      fmt::join(batches, ","), choices.one_in(2) ? "barrier" : "none", choices.up_to(1000))));
  BOOST_REQUIRE((result.outcome == Outcome::stuck || result.outcome == Outcome::crashed));

  // A collective's number is one more than the batches whose gradients were reduced.
  const Count number = std::ranges::min(result.steps) + 1;
  Planted planted{culprit, all_wait_but(world_size, {})};
  for (LastState& state : planted.states) state.number = number;
  for (const simulate::Wait& wait : result.waits) {
    if (wait.in == Activity::gradients) continue;
    for_each_rank(wait.ranks, [&](Count rank) { planted.states[rank].op = "BARRIER"; });
  }
  const LastState::Does after_exit = choices.one_in(2) ? idles : vanishes;
  for_each_rank(result.exited, [&](Count rank) { planted.states[rank].does = after_exit; });
  if (const Finding* crash = result.judgement.find(FindingId::small_batch))
    for_each_rank(crash->ranks, [&](Count rank) { planted.states[rank].does = raises; });
  return planted;
}

std::string spoiled(const std::string& line, Count rank, Count style) {
  const std::array<std::string, 5> prefixes{
      "", fmt::format("{:2}: ", rank), fmt::format("[default{}]:", rank),
      fmt::format("\x1B[36m(Worker pid={})\x1B[0m ", 70 + rank),
      "[pod/job/main] 2031-07-04T03:12:09.5Z "};
  return prefixes[style] + line + "\n";
}

/// Each rank's lines keep their order unless `mixes_all`. One line in `loss_odds` is lost, and
/// as many are cut short.
Files write(const Planted& planted, Choices& choices, Count loss_odds, bool mixes_all) {
  const auto release = static_cast<Release>(choices.up_to(4));
  const Count style = choices.up_to(4);
  const Count form = choices.up_to(2);  // A log, dumps, or both.
  const auto is_lost = [&] { return loss_odds > 0 && choices.one_in(loss_odds); };
  Files files{{"job.log", "step 1\n"}};
  std::multimap<Count, std::string> lines;
  for (const LastState& state : planted.states) {
    Count time = 0;
    for (std::string line : lines_of(state, release)) {
      if (is_lost()) line.resize(choices.up_to(std::ssize(line)));
      time = (mixes_all ? 0 : time + 1) + choices.up_to(50);
      if (form != 1 && !is_lost()) lines.emplace(time, spoiled(line, state.rank, style));
    }
    if (form == 0 || state.does == vanishes || is_lost()) continue;
    const std::string json = dump_of(state, std::ssize(planted.states));
    std::string dump = choices.one_in(2) ? json : pickled(json);
    if (is_lost()) dump.resize(choices.between(30, std::ssize(dump) - 1));
    files.emplace_back(fmt::format("trace_rank_{}", state.rank), dump);
  }
  for (const auto& [time, line] : lines) files.front().second += line;
  return files;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(planted_faults_test)

BOOST_AUTO_TEST_CASE(the_planted_rank_is_named_or_none) {
  constexpr Count kSeeds = 1000;
  for (const Count loss_odds : {0, 10, 3, 2}) {
    Count named = 0;
    for (Count seed = 0; seed < kSeeds; ++seed) {
      SeededChoices choices(seed, loss_odds);
      const Planted planted = play(choices);
      const Files files = write(planted, choices, loss_odds, loss_odds > 0 && choices.one_in(3));
      const explain::Explanation result = explain::explain_texts(files, std::ssize(planted.states));
      const RankSet& suspects = result.main_attempt().suspects;
      BOOST_TEST(
          (suspects.empty() || (suspects.size() == 1 && suspects.front() == planted.culprit)),
          "seed " << seed << ", odds " << loss_odds << ": the culprit is " << planted.culprit
                  << ", not " << reading_of(result.main_attempt()) << "\n"
                  << files.front().second);
      if (loss_odds == 0) BOOST_TEST((result.verdict() != Verdict::safe));
      named += suspects.size();
    }
    BOOST_TEST_MESSAGE("with odds of loss " << loss_odds << ", named " << named);
    // Naming no one would pass the test above.
    BOOST_TEST(named > (loss_odds == 0 ? kSeeds / 2 : kSeeds / 10));
  }
}

BOOST_AUTO_TEST_SUITE_END()
