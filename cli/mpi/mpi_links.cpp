#include "cli/mpi/mpi_links.hpp"

#include <chrono>
#include <climits>
#include <stdexcept>
#include <thread>

namespace lockstep::cli {
namespace {

/// A send blocks while more than this many messages to the same process are not yet received.
constexpr std::size_t kMostInFlight = 16;

/// This function polls and sleeps, because MPI's own waits spin and keep a core busy.
template <class Ready>
void wait_until(Ready ready) {
  constexpr int kEagerTries = 200;
  for (int tries = 0; !ready();) {
    if (tries < kEagerTries) {
      ++tries;
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }
}

}  // namespace

MpiLinks::MpiLinks() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  if (provided < MPI_THREAD_SERIALIZED) {
    MPI_Finalize();
    throw std::runtime_error("this MPI library was built without support for threads");
  }
  MPI_Comm_rank(MPI_COMM_WORLD, &self_);
  MPI_Comm_size(MPI_COMM_WORLD, &processes_);
  sent_.resize(processes_);
}

MpiLinks::~MpiLinks() {
  for (std::deque<Sent>& sent : sent_) settle(sent, 0);
  MPI_Finalize();
}

void MpiLinks::settle(std::deque<Sent>& sent, std::size_t most_left) {
  wait_until([&] {
    for (int received = 0; !sent.empty(); sent.pop_front()) {
      MPI_Test(&sent.front().request, &received, MPI_STATUS_IGNORE);
      if (received == 0) break;
    }
    return sent.size() <= most_left;
  });
}

void MpiLinks::send(Count to, std::string message) {
  if (message.size() > INT_MAX) throw std::length_error("a message is over the limit of 2 GiB");
  Sent& sent = sent_[to].emplace_back(Sent{std::move(message)});
  MPI_Issend(sent.message.data(), static_cast<int>(sent.message.size()), MPI_BYTE,
             static_cast<int>(to), 0, MPI_COMM_WORLD, &sent.request);
  settle(sent_[to], kMostInFlight);
}

bool MpiLinks::has_message(Count from) {
  int found = 0;
  MPI_Iprobe(static_cast<int>(from), 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  return found != 0;
}

std::string MpiLinks::receive(Count from) {
  wait_until([&] { return has_message(from); });
  MPI_Status status;
  MPI_Probe(static_cast<int>(from), 0, MPI_COMM_WORLD, &status);
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  std::string message(size, '\0');
  MPI_Recv(message.data(), size, MPI_BYTE, static_cast<int>(from), 0, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
  return message;
}

}  // namespace lockstep::cli
