#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include "python/native/bindings.hpp"
#include "python/native/fuzzing.hpp"

namespace lockstep::python {
namespace {

/// The function gives whether it answered, and then its answer or its error. What it raises, which
/// is Ctrl-C, ends the campaign.
class FunctionPlanner final : public OutsidePlanner {
 public:
  explicit FunctionPlanner(nb::handle function) : function_(function) {}

  std::string ask(const std::string& scenario) override {
    const nb::gil_scoped_acquire held;
    const auto [answered, text] = nb::cast<std::pair<bool, std::string>>(function_(scenario));
    if (!answered) throw SubjectError(text);
    return text;
  }

 private:
  nb::handle function_;  ///< Not owned: the caller holds it for as long as the campaign runs.
};

}  // namespace

void bind_function_subject(nb::module_& module) {
  module.def(
      "fuzz_function",
      [](const std::string& json, nb::handle function) {
        return run_fuzz(Request(json), {},
                        [function] { return std::make_unique<FunctionPlanner>(function); });
      },
      nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace lockstep::python
