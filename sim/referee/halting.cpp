#include "sim/referee/halting.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace lockstep::referee {
namespace {

using Phase = RankRecord::Phase;

constexpr Count kNoLimit = -1;
constexpr Count kDrain = -2;
constexpr int kMostReleases = 3;
/// Most faults lie at the end of a pass, so a job gets so many times longer to reach the first.
constexpr int kPatienceForFirstPass = 4;
constexpr Count kFewestSteps = 4;

}  // namespace

Halting::Halting(const Start& start, const Watching& watching)
    : start_(start),
      watching_(watching),
      file_(checked(open((start.folder / "limit").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600),
                    "the step limit")),
      limit_(start.limit()) {
  write(limit_.value_or(kNoLimit));
}

void Halting::write(Count value) const {
  const std::string text = fmt::format("{:20}", value);
  checked(pwrite(file_.number(), text.data(), text.size(), 0), "the step limit");
}

void Halting::watch_time(Attempt& attempt) {
  const Count steps = attempt.record.most_steps();
  if (limit_ || !watching_.patience || steps == 0) return;
  if (!first_step_) first_step_ = Clock::now();
  const auto patience =
      *watching_.patience * (attempt.record.nears_end_of_pass ? kPatienceForFirstPass : 1);
  if (Clock::now() < *first_step_ + patience || steps < std::max(kFewestSteps, start_.least_steps))
    return;
  limit_ = steps + 2;  // Some rank may be a step ahead of its reports.
  write(*limit_);
  attempt.was_too_long = true;
}

bool Halting::lets_ranks_go_on(const AttemptRecord& record) {
  const auto any_halted = [&](const auto& test) {
    return std::ranges::any_of(record.ranks, [&](const RankRecord& rank) {
      return rank.phase == Phase::halted && test(rank);
    });
  };
  if (!record.was_halted() || record.has_fault() || start_.kill_after) return false;
  if (drain_ends_)
    return Clock::now() < *drain_ends_ && any_halted([](auto& rank) { return !rank.is_drained; });
  if (any_halted([&](auto& rank) { return rank.steps() < limit_; })) return true;
  // Whether a rank that waits, or has left, is out of step shows only if the halted ones go on.
  if (record.count(Phase::halted) < record.world_size() && releases_++ < kMostReleases) {
    write(*(limit_ = record.most_steps() + 1));
    return true;
  }
  if (!watching_.drains) return false;
  write(kDrain);
  drain_ends_ = Clock::now() + in_seconds(2 * start_.drain_seconds);
  return true;
}

}  // namespace lockstep::referee
