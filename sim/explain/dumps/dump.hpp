// Reads one rank's dump of PyTorch's Flight Recorder.
#pragma once

#include <optional>
#include <string_view>

#include "sim/explain/dumps/tree.hpp"
#include "sim/explain/evidence.hpp"

namespace lockstep::explain {

/// Whether a file that begins like this is a pickle, or JSON with a dump's keys.
bool looks_like_dump(std::string_view head);
/// Whether the start of a file has keys that only a dump in JSON has, even after other text.
bool has_keys_of_dump(std::string_view head);

/// A dump does not hold its rank. It is the last number in the name, as in `nccl_trace_rank_12`.
std::optional<Count> rank_in_name(std::string_view path);

/// `tree` is only a workspace. Throws an InputError for a file that is damaged or is no dump, and
/// leaves it to the caller to name the file.
Evidence read_dump(std::string_view bytes, Count rank, Count file, Tree& tree);

}  // namespace lockstep::explain
