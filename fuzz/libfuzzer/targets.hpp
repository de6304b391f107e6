// libFuzzer drives these targets. The tests replay them on the inputs in fuzz/corpus.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace lockstep::fuzz {

struct FuzzTarget {
  std::string_view name;

  /// `run` describes the bug that it found, or returns "". An InputError does not count as a bug.
  std::string (*run)(std::string_view input);
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace lockstep::fuzz
