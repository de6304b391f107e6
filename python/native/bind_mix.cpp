#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <lockstep/core/mix.hpp>

#include "python/native/bindings.hpp"

namespace lockstep::python {

void bind_mix(nb::module_& module) {
  nb::class_<MixOrder>(module, "MixOrder")
      .def(nb::init<const std::vector<Count>&, const std::vector<double>&, std::optional<Count>>(),
           nb::arg(), nb::arg(), nb::arg().none())
      .def_prop_ro("shares", [](const MixOrder& order) { return order.shares(); })
      .def("sources_in",
           [](const MixOrder& order, Count start, Count end) {
             std::vector<Count> sources;
             for (Count position = start; position < end; ++position)
               sources.push_back(order.source_at(position));
             return sources;
           })
      .def("given_before", &MixOrder::given_before)
      .def("round_part",
           [](const MixOrder& order, Count source, Count epoch, Count start, Count end) {
             const RoundPart part = order.round_part(source, epoch, {start, end});
             return std::tuple(part.round, part.positions.start, part.positions.end);
           })
      .def("window_of", &MixOrder::window_of)
      .def_static("seed_of", &MixOrder::seed_of);
}

}  // namespace lockstep::python
