// The process that holds the sandbox, and starts programs inside it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sim/referee/launch/descriptor.hpp"
#include "sim/referee/launch/environment.hpp"
#include "sim/referee/script_job.hpp"

namespace lockstep::referee {

/// Namespaces with a layer, a Guard where those are forbidden, or nothing.
enum class Protection { layer, guard, none };

// The host answers each request with kHostDone and the result, or else with an error for the user.
inline constexpr char kHostDone = '+';
inline constexpr char kHostForbidden = '-';  ///< The system does not allow that protection.
inline constexpr std::string_view kRenewLayer = "renew";
inline constexpr std::string_view kKeepCopy = "copy ";    ///< A path follows.
inline constexpr std::string_view kListWritten = "list";  ///< The result has a path a line.

struct Program {
  /// The request to start it. If a descriptor is attached to that, the program gets it as 4, and
  /// the socket for the probe's messages as 3.
  std::string request() const;

  std::vector<std::string> words;
  Environment environment;
  std::string folder;
  std::string output;
};

/// Answers once when the sandbox stands, with the descriptor for a Supervisor if one is needed.
/// Then it answers requests until their socket closes.
void run_host(const ScriptJob& job, Protection protection, const std::filesystem::path& session,
              const Descriptor& requests, const Descriptor& messages);

}  // namespace lockstep::referee
