#include "sim/base/executor.hpp"

#include <unistd.h>

#include <atomic>
#include <latch>

#include "tests/support/helpers.hpp"

namespace lockstep::test {
namespace {

/// Each part is its block's number. Block `fails_at` throws instead.
BlockWork numbered(Count blocks, std::atomic<Count>& done, Count fails_at = -1) {
  return {.blocks = blocks, .make_worker = [&done, fails_at]() -> BlockWorker {
            return [&done, fails_at](Count block) -> std::any {
              ++done;
              if (fails_at >= 0 && block >= fails_at) bad_input("block {}", block);
              return block;
            };
          }};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(executor_test)

BOOST_AUTO_TEST_CASE(parts_come_in_order_until_the_merge_ends_the_work) {
  for (const Count threads : {1, 2, 7}) {
    std::atomic<Count> done = 0;
    Count in_order = 0;
    BlockWork work = numbered(Count{1} << 60, done);
    work.merge = [&](Count block, const std::any& result) {
      if (block == in_order && std::any_cast<Count>(result) == block) ++in_order;
      return block < 999;
    };
    local_executor().run(work, threads);
    BOOST_TEST(in_order == 1000);
    BOOST_TEST(done.load() <= 1000 + 16 * threads);
  }
}

BOOST_AUTO_TEST_CASE(the_first_failure_is_thrown_after_the_parts_before_it) {
  for (const Count threads : {1, 4}) {
    std::atomic<Count> done = 0;
    Count merged = 0;
    BlockWork work = numbered(100, done, 40);
    work.merge = [&](Count, const std::any&) { return ++merged > 0; };
    BOOST_TEST(input_error([&] { local_executor().run(work, threads); }) == "block 40");
    BOOST_TEST(merged == 40);
  }
}

BOOST_AUTO_TEST_CASE(all_threads_work_at_once_and_none_is_left_for_a_fork_to_lose) {
  const auto threads_now = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const auto before = threads_now();
  std::latch all_have_begun(7);
  local_executor().run({.blocks = 7,
                        .make_worker =
                            [&] {
                              return [&](Count) {
                                all_have_begun.arrive_and_wait();
                                return std::any();
                              };
                            },
                        .merge = [](Count, const std::any&) { return true; }},
                       7);
  // A thread that has been joined may still be listed for a moment.
  for (int tries = 0; tries < 500 && threads_now() > before; ++tries) usleep(10'000);
  BOOST_TEST(threads_now() == before);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
