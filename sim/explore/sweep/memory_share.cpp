#include "sim/explore/sweep/memory_share.hpp"

#include <condition_variable>
#include <mutex>

namespace lockstep::explore {
namespace {

constexpr Count kSmallBytes = Count{16} << 20;
constexpr Count kSharedBytes = Count{512} << 20;

std::mutex mutex;
std::condition_variable given_back;
Count taken = 0;

Count estimated_bytes(const Job& job, Runner by) {
  constexpr Count kPerEntry = 128;
  constexpr Count kPerActor = 384;
  const Scenario& scenario = job.scenario();
  const Count readers = job.shape().world_size * job.shape().num_workers;
  const bool has_ledger = by == Runner::simulate || !scenario.restarts.empty();
  // A resumed pass is laid out in real rows, and every reader may have a part of every source.
  const bool resumes =
      !scenario.restarts.empty() || scenario.faults || !scenario.checkpoint.empty();
  const Count runs = resumes ? saturating_mul(readers, job.sources()) : job.sources() + job.runs();
  return saturating_add(saturating_mul(runs, kPerEntry),
                        has_ledger ? readers * kPerActor : job.shape().world_size * kPerEntry);
}

}  // namespace

MemoryShare::MemoryShare(const Job& job, Runner by) {
  const Count bytes = estimated_bytes(job, by);
  if (bytes <= kSmallBytes) return;
  bytes_ = std::min(bytes, kSharedBytes);
  std::unique_lock lock(mutex);
  given_back.wait(lock, [this] { return taken + bytes_ <= kSharedBytes; });
  taken += bytes_;
}

MemoryShare::~MemoryShare() {
  if (bytes_ == 0) return;
  const std::scoped_lock lock(mutex);
  taken -= bytes_;
  given_back.notify_all();
}

}  // namespace lockstep::explore
