#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <lockstep/core/exact_stream.hpp>

#include "python/native/bindings.hpp"

namespace lockstep::python {
namespace {

using Pair = std::pair<Count, Count>;
/// World size, workers, batch size, smallest batch, accumulation and the number of the Mode.
using Shape = std::tuple<Count, Count, Count, Count, Count, int>;

ExactStreamPlanner planner_of(std::vector<Stretch> left, const Shape& shape) {
  const auto& [world_size, workers, batch_size, min_batch_size, grad_accum, mode] = shape;
  return {std::move(left),
          {world_size, workers, batch_size, static_cast<Mode>(mode), min_batch_size},
          1,
          grad_accum};
}

void bind_order(nb::module_& module) {
  nb::class_<StreamOrder>(module, "StreamOrder")
      .def(nb::init<const std::vector<Count>&, Count, std::optional<std::uint64_t>, Count>(),
           nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("window_at",
           [](const StreamOrder& order, Count position) {
             const Stretch window = order.window_at(position);
             return Pair(window.start, window.end);
           })
      .def("blocks_in",
           [](const StreamOrder& order, Count start, Count end) {
             std::vector<std::tuple<Count, Count, Count>> blocks;
             for (const Interval& rows : order.blocks_in({start, end}))
               blocks.emplace_back(rows.source, rows.start, rows.end);
             return blocks;
           })
      .def("places_of", [](const StreamOrder& order, Count start, Count end) {
        return order.places_of({start, end});
      });
}

}  // namespace

void bind_exact_stream(nb::module_& module) {
  bind_order(module);
  nb::class_<ExactStreamPlanner>(module, "StreamPlan")
      .def_static("of",
                  [](Count rows, const Shape& shape) {
                    return planner_of({{0, rows}}, shape);
                  })
      .def("resumed", [](const ExactStreamPlanner& plan, Count steps,
                         const Shape& shape) { return planner_of(plan.left_after(steps), shape); })
      .def_prop_ro("steps", [](const ExactStreamPlanner& plan) { return plan.batches().steps(); })
      .def_prop_ro("dropped",
                   [](const ExactStreamPlanner& plan) {
                     Count rows = 0;
                     for (const Stretch& left : plan.left_after(plan.batches().steps()))
                       rows += left.end - left.start;
                     return rows;
                   })
      .def("batch_size", [](const ExactStreamPlanner& plan, Count step,
                            Count rank) { return plan.batches().batch(step, rank).size; })
      .def("stretches", [](const ExactStreamPlanner& plan, Count rank, Count worker, Count steps) {
        std::vector<Pair> pairs;
        for (const Stretch& stretch : plan.stretches(rank, worker, steps))
          pairs.emplace_back(stretch.start, stretch.end);
        return pairs;
      });
}

}  // namespace lockstep::python
