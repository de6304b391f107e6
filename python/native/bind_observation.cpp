#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/native/bindings.hpp"
#include "python/native/interruptible.hpp"
#include "python/native/verbs.hpp"
#include "sim/observed/observed_pass.hpp"

namespace lockstep::python {

void bind_observation(nb::module_& module) {
  nb::enum_<Ending>(module, "Ending")
      .value("finished", Ending::finished)
      .value("raised", Ending::raised)
      .value("unending", Ending::unending)
      .value("unobserved", Ending::unobserved);
  nb::enum_<RowIds>(module, "RowIds")
      .value("none", RowIds::none)
      .value("positions", RowIds::positions)
      .value("arbitrary", RowIds::arbitrary);
  nb::class_<ObservedRank>(module, "ObservedRank")
      .def(nb::init<std::vector<Count>, std::vector<std::vector<Count>>, std::optional<Count>,
                    Ending, std::string>(),
           nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  nb::class_<ObservationScope>(module, "Scope")
      .def_ro("world_size", &ObservationScope::world_size)
      .def_ro("batches", &ObservationScope::batches)
      .def_ro("rows", &ObservationScope::rows);

  module.def("observation_scope", [](const std::string& json) {
    const Request request(json);
    request.policy();  // A bad one should not wait until the loader has been drained.
    return observation_scope(request.scenario());
  });
  module.def("judge_loader",
             [](const std::string& json, RowIds ids, bool rows_from_dataset, ObservedPass whole,
                ObservedPass before, ObservedPass after, Count resumed_world_size) {
               Observation seen{ids,
                                rows_from_dataset,
                                std::move(whole),
                                std::move(before),
                                std::move(after),
                                resumed_world_size};
               return run_interruptibly([json, seen = std::move(seen)](const Progress&) {
                 return run_observed(Request(json), seen);
               });
             });
}

}  // namespace lockstep::python
