#include "python/native/interruptible.hpp"

#include <nanobind/nanobind.h>

#include <atomic>
#include <future>
#include <thread>

namespace lockstep::python {
namespace {

bool ready_soon(const std::future<commands::Answer>& answer) {
  const nanobind::gil_scoped_release released;
  return answer.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
}

}  // namespace

commands::Answer run_interruptibly(
    std::function<commands::Answer(const Progress&, const CatchInterrupts&)> work) {
  const auto interrupted = std::make_shared<std::atomic<bool>>(false);
  const auto ends_itself = std::make_shared<std::atomic<bool>>(false);
  std::packaged_task<commands::Answer()> task([interrupted, ends_itself, work = std::move(work)] {
    return work(
        [&](Count, Count) {
          if (*interrupted && !*ends_itself) throw Interrupted();
        },
        [&] {
          *ends_itself = true;
          return interrupted.get();
        });
  });
  std::future<commands::Answer> answer = task.get_future();
  std::thread(std::move(task)).detach();
  while (!ready_soon(answer)) {
    if (PyErr_CheckSignals() == 0) continue;
    *interrupted = true;
    nanobind::python_error error;
    // Work that ends by itself saves its state first. A second Ctrl-C does not wait for that.
    while (*ends_itself && !ready_soon(answer)) {
      if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
    }
    throw std::move(error);
  }
  return answer.get();
}

}  // namespace lockstep::python
