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
inline constexpr std::string_view kKeepCopy = "copy ";    ///< A path follows.
inline constexpr std::string_view kListWritten = "list";  ///< The result has a path a line.
inline constexpr std::string_view kServerOutput = "servers.log";

/// Answers once when the sandbox stands, with the descriptor for an InputWatcher if the job wants
/// one, and again when it has started a server for each of `orders`. Then it answers requests until
/// their socket closes.
void run_host(const ScriptJob& job, const std::filesystem::path& session,
              const Descriptor& requests, const Descriptor& messages, std::span<SocketPair> orders);

}  // namespace lockstep::referee
