#include "sim/referee/launch/descriptor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace lockstep::referee {

int checked(long result, std::string_view what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), std::string(what));
  return static_cast<int>(result);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string Descriptor::path() const { return fmt::format("/proc/self/fd/{}", number_); }

void Descriptor::send(std::string_view message) const {
  checked(TEMP_FAILURE_RETRY(::send(number_, message.data(), message.size(), MSG_NOSIGNAL)),
          "cannot reach the script's processes");
}

std::optional<std::string> Descriptor::receive(int milliseconds) const {
  pollfd ready{number_, POLLIN, 0};
  if (TEMP_FAILURE_RETRY(poll(&ready, 1, milliseconds)) <= 0) return std::nullopt;
  std::array<char, 1 << 18> block;
  const ssize_t size = recv(number_, block.data(), block.size(), MSG_DONTWAIT);
  if (size <= 0) return std::nullopt;
  return std::string(block.data(), size);
}

bool Descriptor::peer_has_closed() const {
  pollfd ready{number_, 0, 0};
  return poll(&ready, 1, 0) > 0;
}

SocketPair::SocketPair() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  ours = Descriptor(ends[0]);
  // The probe expects its sockets at low numbers, so those must be free to copy this one to.
  const Descriptor low(ends[1]);
  theirs = Descriptor(checked(fcntl(low.number(), F_DUPFD_CLOEXEC, 10), "fcntl"));
}

}  // namespace lockstep::referee
