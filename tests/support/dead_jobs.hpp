// Writes the logs and dumps that a dead job leaves, from templates of our own.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sim/explain/explain.hpp"

namespace lockstep::test {

/// What a rank was doing when its job died.
struct LastState {
  enum class Does { waits, idles, raises, vanishes };

  Count rank = 0;
  Does does = Does::waits;
  Count number = 9;  ///< The collective that it waits in, or would have called next.
  std::string op = "ALLREDUCE";
  Count elements = 640;
  std::string group = "0";
  Count group_rank = -1;  ///< By default it is the global rank.
};

/// The releases differ in their messages. Before 2.2 there is no `[rankN]:`.
enum class Release { v2_1, v2_4, v2_5, v2_9, gloo };

std::vector<std::string> lines_of(const LastState& state, Release release = Release::v2_9);
std::string log_of(const std::vector<LastState>& states, Release release = Release::v2_9);

/// All ranks wait in one all-reduce, except those that are listed.
std::vector<LastState> all_wait_but(Count world_size, const std::vector<LastState>& odd);

/// What torchrun prints when the first of its processes fails. It lists the others as stopped.
std::string torchrun_ending(Count first_rank, Count ranks, Count failed_rank, Count status);

/// The JSON form of a dump of the default group.
std::string dump_of(const LastState& state, Count world_size);
/// The same data as a pickle of protocol 2.
std::string pickled(std::string_view json);

using Files = std::vector<std::pair<std::string, std::string>>;

/// The pattern, and then the suspects: "never-came 2".
std::string reading_of(const explain::ExplainedAttempt& attempt);
std::string explained(const Files& files, Count world_size = 0);
std::string explained(const std::string& log, Count world_size = 0);

}  // namespace lockstep::test
