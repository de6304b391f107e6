// The files in which ranks leave their output and their stacks.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace lockstep::referee {

std::filesystem::path output_of(const std::filesystem::path& folder, Count rank);

/// Cuts the middle out of a rank's output if it is over 16 MiB.
void cap_output(const std::filesystem::path& file);

/// Throws an InputError if `--logs` names a place that cannot be a folder.
void make_log_folder(const std::string& logs);

void keep_file(const std::filesystem::path& file, const std::string& logs, std::string_view name);

/// Copies each rank's output to `logs`, as `prefix`rank-N.log.
void keep_output(const std::filesystem::path& folder, Count world_size, const std::string& logs,
                 std::string_view prefix);

/// The last lines of a file, made printable.
std::string end_of_output(const std::filesystem::path& file);

/// Makes a rank write its stack, which it can do even while it waits in C++.
void request_stack(pid_t process);

struct Frame {
  std::string file;
  Count line = 0;
  std::string function;
  bool is_users = false;
};

/// The stack that a rank wrote on request or as it crashed, innermost first.
std::vector<Frame> stack_of(const std::filesystem::path& folder, Count rank);

}  // namespace lockstep::referee
