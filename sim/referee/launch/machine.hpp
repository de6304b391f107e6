// What the referee asks of the operating system about processes and memory.
#pragma once

#include <sys/types.h>

#include <span>
#include <vector>

namespace lockstep::referee {

/// Whether it was sent. Unlike `kill`, it never takes an unknown id, 0 or -1, for many processes.
bool send_signal(pid_t process, int signal);

std::vector<pid_t> running_descendants(pid_t root);

/// Kills every process below `root`, but for `spared`, and returns once none is left running.
void kill_descendants(pid_t root, std::span<const pid_t> spared = {});

/// Whether the process's main thread is asleep, as it is in a wait and not in a computation.
bool is_asleep(pid_t process);

/// Whether the machine, or this control group, is close to running out.
bool memory_is_short();

/// A TCP port of loopback that nothing uses now.
int free_port();

}  // namespace lockstep::referee
