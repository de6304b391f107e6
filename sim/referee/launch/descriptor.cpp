#include "sim/referee/launch/descriptor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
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

void Descriptor::send(std::string_view message, int attached) const {
  iovec text{const_cast<char*>(message.data()), message.size()};
  msghdr header{.msg_iov = &text, .msg_iovlen = 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof attached)> control{};
  if (attached >= 0) {
    header.msg_control = control.data();
    header.msg_controllen = control.size();
    cmsghdr* part = CMSG_FIRSTHDR(&header);
    *part = {CMSG_LEN(sizeof attached), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(CMSG_DATA(part), &attached, sizeof attached);
  }
  checked(TEMP_FAILURE_RETRY(sendmsg(number_, &header, MSG_NOSIGNAL)),
          "cannot reach the script's processes");
}

void Descriptor::send_if_open(std::string_view message) const {
  try {
    send(message);
  } catch (const std::system_error&) {
    if (!peer_has_closed()) throw;
  }
}

std::optional<Message> Descriptor::receive(int milliseconds) const {
  pollfd ready{number_, POLLIN, 0};
  if (TEMP_FAILURE_RETRY(poll(&ready, 1, milliseconds)) <= 0) return std::nullopt;
  std::array<char, 1 << 18> block;
  iovec text{block.data(), block.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred)) + CMSG_SPACE(sizeof(int))> control;
  msghdr header{.msg_iov = &text,
                .msg_iovlen = 1,
                .msg_control = control.data(),
                .msg_controllen = control.size()};
  const ssize_t size = recvmsg(number_, &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (size <= 0) return std::nullopt;
  Message message{std::string(block.data(), size)};
  for (cmsghdr* part = CMSG_FIRSTHDR(&header); part != nullptr; part = CMSG_NXTHDR(&header, part)) {
    int number = 0;  // A descriptor, or the process id with which credentials begin.
    std::memcpy(&number, CMSG_DATA(part), sizeof number);
    if (part->cmsg_type == SCM_CREDENTIALS) message.sender = number;
    if (part->cmsg_type == SCM_RIGHTS) message.attached = Descriptor(number);
  }
  return message;
}

bool Descriptor::peer_has_closed() const {
  pollfd ready{number_, 0, 0};
  return poll(&ready, 1, 0) > 0;
}

SocketPair::SocketPair() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  ours = Descriptor(ends[0]);
  constexpr int kOn = 1;
  checked(setsockopt(ends[0], SOL_SOCKET, SO_PASSCRED, &kOn, sizeof kOn), "setsockopt");
  // The probe expects its sockets at low numbers, so those must be free to copy this one to.
  const Descriptor low(ends[1]);
  theirs = Descriptor(checked(fcntl(low.number(), F_DUPFD_CLOEXEC, 10), "fcntl"));
}

}  // namespace lockstep::referee
