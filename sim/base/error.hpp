#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace lockstep::inline base {

/// Something that the user gave cannot be used. The message names the key, or the file and line.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void bad_input(fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace lockstep::inline base
