// File descriptors, and the sockets by which the referee talks to the processes that it starts.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace lockstep::referee {

/// Returns `result`, or throws a std::system_error about `what` if it is negative.
int checked(long result, std::string_view what);

struct Message;

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }
  /// A path to what this refers to. It still holds after a mount has covered the original path.
  std::string path() const;

  /// The receiver gets a copy of the descriptor `attached`, if there is one.
  void send(std::string_view message, int attached = -1) const;
  /// The same, where the sender has another way to learn that the other end has closed.
  void send_if_open(std::string_view message) const;
  /// Gives nothing if no message comes in time (-1 is no limit), or the other end is closed.
  std::optional<Message> receive(int milliseconds) const;
  bool peer_has_closed() const;

 private:
  int number_ = -1;
};

struct Message {
  std::string text;
  pid_t sender = 0;  ///< As the receiver numbers processes, which the sender's sandbox may not.
  Descriptor attached;
};

/// Two connected sockets that keep messages whole and in order.
struct SocketPair {
  SocketPair();
  Descriptor ours;
  Descriptor theirs;
};

}  // namespace lockstep::referee
