#include "sim/explain/logs/error_kinds.hpp"

#include <algorithm>
#include <array>

#include "sim/base/text.hpp"

namespace lockstep::explain {
namespace {

struct ErrorPhrase {
  std::string_view phrase;
  ErrorKind kind;
};

/// The first phrase that an exception has says what it means.
constexpr auto kErrorPhrases = std::to_array<ErrorPhrase>({
    {"ChildFailedError", ErrorKind::stopped},
    {"CalledProcessError: Command '['torchrun", ErrorKind::stopped},
    {"ProcessRaisedException", ErrorKind::stopped},
    {"elastic.rendezvous", ErrorKind::stopped},
    // Every rank raises this if one has failed to save or to load.
    {"CheckpointException", ErrorKind::unclear},

    {"op.preamble.length", ErrorKind::sizes_differ},
    // The rank took another collective's bytes for the size of an object.
    {"more than 1EB memory", ErrorKind::lost_peer},
    // DDP compares the ranks' parameters.
    {"DDP expects same model", ErrorKind::lost_peer},
    {"appears not to match", ErrorKind::lost_peer},
    {"peer GPU memory", ErrorKind::lost_peer},

    {"Timed out waiting", ErrorKind::timeout},
    {"Watchdog caught collective", ErrorKind::timeout},
    {"monitoredBarrier", ErrorKind::timeout},
    {"Detected mismatch between collectives", ErrorKind::timeout},
    {"Socket Timeout", ErrorKind::timeout},
    {"wait timeout after", ErrorKind::timeout},
    {"store based barrier", ErrorKind::timeout},

    {"out of memory", ErrorKind::own},
    {"CUDA error", ErrorKind::own},
    {"HIP error", ErrorKind::own},

    {"/gloo/", ErrorKind::lost_peer},
    {"Connection closed by peer", ErrorKind::lost_peer},
    {"]: Connection reset by peer", ErrorKind::lost_peer},
    {"pair closure", ErrorKind::lost_peer},
    {"NCCL communicator", ErrorKind::lost_peer},
    {"NCCL error", ErrorKind::lost_peer},
    {"NCCL Error", ErrorKind::lost_peer},
    {"torch.distributed.Dist", ErrorKind::lost_peer},
    // The rank that holds the store has gone.
    {"RuntimeError: Broken pipe", ErrorKind::lost_peer},
    {"RuntimeError: Connection reset by peer", ErrorKind::lost_peer},

    // A collective refuses its arguments.
    {"TypeError", ErrorKind::own},
    {"ValueError", ErrorKind::own},
    {"Tensors must be", ErrorKind::own},
    {"No backend type associated", ErrorKind::own},

    {"SignalException", ErrorKind::stopped},
    {"SIGTERM", ErrorKind::stopped},
    {"KeyboardInterrupt", ErrorKind::stopped},
    {"killed by signal: Terminated", ErrorKind::stopped},
    {"killed by signal: Aborted", ErrorKind::stopped},
});

/// Whether the text could go on to be one of those that are not a rank's own fault.
bool begins_victims_phrase(std::string_view text) {
  return std::ranges::any_of(kErrorPhrases, [&](const ErrorPhrase& each) {
    return each.kind != ErrorKind::own && each.phrase.starts_with(text);
  });
}

/// A peer's absence is often a plain RuntimeError, whose message may begin with a tag such as
/// "[Rank 3]" or "[pair.cc:81]". A line that ends too early does not tell it from any other.
bool is_cut_too_early(std::string_view summary) {
  constexpr std::string_view kType = "RuntimeError:";
  if (begins_victims_phrase(summary)) return true;
  if (!summary.starts_with(kType)) return false;
  std::string_view message = trimmed(summary.substr(kType.size()));
  if (message.starts_with('[')) {
    const std::size_t end = message.find(']');
    message = end == message.npos ? "" : trimmed(message.substr(end + 1));
  }
  return begins_victims_phrase(message);
}

}  // namespace

ErrorKind kind_of_error(std::string_view summary, bool is_in_collective) {
  for (const auto& [phrase, kind] : kErrorPhrases) {
    if (summary.find(phrase) != summary.npos) return kind;
  }
  return is_in_collective || is_cut_too_early(trimmed(summary)) ? ErrorKind::unclear
                                                                : ErrorKind::own;
}

std::string_view type_of_error(std::string_view summary) {
  return summary.substr(0, summary.find(':'));
}

}  // namespace lockstep::explain
