// Gives a script its own view of mounts, processes and the network.
#pragma once

namespace lockstep::referee {

/// Returns in a new process, the first of its namespaces, while the caller only waits for it. The
/// caller must have one thread. Throws a std::system_error where the system forbids namespaces.
void enter_namespaces(bool keeps_network);

}  // namespace lockstep::referee
