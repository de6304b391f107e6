// What libFuzzer drives. The tests replay the same targets on the inputs in fuzz/corpus.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace lockstep::fuzz {

struct FuzzTarget {
  std::string_view name;

  /// Says what went wrong, or gives "". Bad input is not wrong; a crash or another exception is.
  std::string (*run)(std::string_view input);
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace lockstep::fuzz
