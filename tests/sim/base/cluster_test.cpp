// The protocol, with threads for processes. mpi_test runs real ones.
#include "sim/base/cluster.hpp"

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <nlohmann/json.hpp>
#include <thread>

#include "tests/support/helpers.hpp"

namespace lockstep::test {
namespace {

constexpr Count kProcesses = 3;

struct Post {
  std::mutex mutex;
  std::condition_variable moved;
  std::array<std::array<std::deque<std::string>, kProcesses>, kProcesses> boxes;
};

class PostLinks final : public Links {
 public:
  PostLinks(Post& post, Count self) : post_(post), self_(self) {}

  Count self() const override { return self_; }
  Count processes() const override { return kProcesses; }

  void send(Count to, std::string message) override {
    std::unique_lock lock(post_.mutex);
    post_.moved.wait(lock, [&] { return post_.boxes[self_][to].size() < 4; });
    post_.boxes[self_][to].push_back(std::move(message));
    post_.moved.notify_all();
  }

  bool has_message(Count from) override {
    const std::scoped_lock lock(post_.mutex);
    return !post_.boxes[from][self_].empty();
  }

  std::string receive(Count from) override {
    std::unique_lock lock(post_.mutex);
    std::deque<std::string>& box = post_.boxes[from][self_];
    post_.moved.wait(lock, [&] { return !box.empty(); });
    std::string message = std::move(box.front());
    box.pop_front();
    post_.moved.notify_all();
    return message;
  }

 private:
  Post& post_;
  Count self_;
};

/// The task is the number of a block that throws.
MakeWorker numbering(Count bad) {
  return [bad]() -> BlockWorker {
    return [bad](Count block) -> std::any {
      if (block == bad) bad_input("block {}", block);
      return block;
    };
  };
}

nlohmann::json write_number(const std::any& number) { return std::any_cast<Count>(number); }

const std::array kKinds{WorkKind{
    &typeid(Count), write_number, [](const nlohmann::json& task) { return numbering(task); },
    write_number, [](const nlohmann::json& result) -> std::any { return result.get<Count>(); }}};

}  // namespace

BOOST_AUTO_TEST_SUITE(cluster_test)

BOOST_AUTO_TEST_CASE(work_follows_work_however_it_ends) {
  Post post;
  std::vector<std::jthread> helpers;
  for (Count helper = 1; helper < kProcesses; ++helper) {
    helpers.emplace_back([&post, helper] {
      PostLinks links(post, helper);
      serve(links, kKinds);
    });
  }
  PostLinks links(post, 0);
  const Cluster cluster(links, kKinds);
  const auto parts = [&](Count blocks, Count last, Count bad = -1) {
    std::string all;
    const auto merge = [&](Count block, const std::any& result) {
      all += std::to_string(std::any_cast<Count>(result));
      return block < last;
    };
    cluster.run({blocks, numbering(bad), merge, bad}, 1);
    return all;
  };
  BOOST_TEST(parts(8, 99) == "01234567");
  BOOST_TEST(parts(1, 99) == "0");
  BOOST_TEST(parts(Count{1} << 60, 4) == "01234");
  BOOST_TEST(input_error([&] { parts(99, 99, 5); }) == "block 5");
  BOOST_TEST(input_error([&] { parts(99, 99, 6); }) == "block 6");
  BOOST_TEST(parts(5, 99) == "01234");
  cluster.dismiss();
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
