#pragma once

#include <mpi.h>

#include <deque>
#include <vector>

#include "sim/base/cluster.hpp"

namespace lockstep::cli {

/// The constructor starts MPI. The destructor ends it once every sent message has been received.
class MpiLinks final : public Links {
 public:
  MpiLinks();
  MpiLinks(const MpiLinks&) = delete;
  MpiLinks& operator=(const MpiLinks&) = delete;
  ~MpiLinks() override;

  Count self() const override { return self_; }
  Count processes() const override { return processes_; }
  void send(Count to, std::string message) override;
  bool has_message(Count from) override;
  std::string receive(Count from) override;

 private:
  struct Sent {
    std::string message;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  static void settle(std::deque<Sent>& sent, std::size_t most_left);

  int self_ = 0;
  int processes_ = 1;
  std::vector<std::deque<Sent>> sent_;  ///< The index is the destination process.
};

}  // namespace lockstep::cli
