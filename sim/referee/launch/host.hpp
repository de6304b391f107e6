// The process that holds the sandbox, and starts the fork servers inside it.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "sim/referee/launch/descriptor.hpp"
#include "sim/referee/script_job.hpp"

namespace lockstep::referee {

// The host answers each request with kHostDone and the result, or else with an error for the user.
inline constexpr char kHostDone = '+';
inline constexpr std::string_view kRenewLayer = "renew";
inline constexpr std::string_view kListWritten = "list";  ///< The result has a path a line.
inline constexpr std::string_view kServerOutput = "servers.log";

/// Starts a server for each of `orders`, and answers with its own process id and theirs, one a
/// line. Then it answers requests until their socket closes.
void run_host(const ScriptJob& job, const std::filesystem::path& session,
              const Descriptor& requests, const Descriptor& messages, std::span<SocketPair> orders);

}  // namespace lockstep::referee
