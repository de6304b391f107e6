#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "commands/check_loader.hpp"
#include "python/native/bindings.hpp"
#include "python/native/interruptible.hpp"
#include "python/native/request.hpp"
#include "sim/referee/observed_pass.hpp"

namespace lockstep::python {

void bind_observation(nb::module_& module) {
  nb::enum_<referee::Ending>(module, "Ending")
      .value("finished", referee::Ending::finished)
      .value("raised", referee::Ending::raised)
      .value("unending", referee::Ending::unending)
      .value("unobserved", referee::Ending::unobserved);
  nb::enum_<referee::RowIds>(module, "RowIds")
      .value("none", referee::RowIds::none)
      .value("positions", referee::RowIds::positions)
      .value("arbitrary", referee::RowIds::arbitrary);
  nb::class_<referee::ObservedRank>(module, "ObservedRank")
      .def(nb::init<std::vector<Count>, std::vector<std::vector<Count>>, std::optional<Count>,
                    referee::Ending, std::string>(),
           nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  nb::class_<referee::ObservationScope>(module, "Scope")
      .def_ro("world_size", &referee::ObservationScope::world_size)
      .def_ro("batches", &referee::ObservationScope::batches)
      .def_ro("rows", &referee::ObservationScope::rows);

  module.def("observation_scope", [](const std::string& json) {
    return referee::observation_scope(
        read_request(commands::command_named("check"), json).scenario);
  });
  module.def("judge_loader", [](const std::string& json, referee::RowIds ids,
                                bool rows_from_dataset, referee::ObservedPass whole,
                                referee::ObservedPass before, referee::ObservedPass after,
                                Count resumed_world_size, Count model_parallel) {
    referee::Observation seen{ids,
                              rows_from_dataset,
                              std::move(whole),
                              std::move(before),
                              std::move(after),
                              resumed_world_size,
                              model_parallel};
    return run_interruptibly(
        [json, seen = std::move(seen)](const Progress&, const CatchInterrupts&) {
          return commands::check_loader(read_request(commands::command_named("check"), json), seen);
        });
  });
}

}  // namespace lockstep::python
