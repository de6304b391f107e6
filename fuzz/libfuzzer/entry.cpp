// `lockstep-libfuzzer --target=NAME` runs any target. libFuzzer ignores flags with two dashes.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "fuzz/libfuzzer/targets.hpp"

namespace {

const lockstep::fuzz::FuzzTarget* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  for (const std::string_view word : std::span(*argv, *argc)) {
    for (const lockstep::fuzz::FuzzTarget& target : lockstep::fuzz::fuzz_targets()) {
      if (word == "--target=" + std::string(target.name)) chosen = &target;
    }
  }
  if (chosen != nullptr) return 0;
  std::fputs("give --target=NAME, with the name of a folder in fuzz/corpus\n", stderr);
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string problem = chosen->run({reinterpret_cast<const char*>(data), size});
  if (problem.empty()) return 0;
  std::fprintf(stderr, "%s\n", problem.c_str());
  std::abort();
}
