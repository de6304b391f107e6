#include <lockstep/core/exact.hpp>
#include <lockstep/core/permutation.hpp>
#include <optional>

#include "python/native/bindings.hpp"

namespace lockstep::python {
namespace {

using detail::Permutation;

/// The list is filled in place, because appending would cost as much as the shuffle itself.
nb::object to_list(std::span<const Permutation::Word> rows) {
  nb::object list = nb::steal(PyList_New(std::ssize(rows)));
  if (!list.is_valid()) throw nb::python_error();
  for (Py_ssize_t i = 0; i < std::ssize(rows); ++i) {
    PyObject* index = PyLong_FromLongLong(static_cast<Count>(rows[i]));
    if (index == nullptr) throw nb::python_error();
    PyList_SetItem(list.ptr(), i, index);
  }
  return list;
}

/// An ExactPass is one rank's share of the rows that remain in an epoch.
class ExactPass {
 public:
  ExactPass(Count length, Count rows_done, Count rank, Count world_size, Count batch_size,
            Count min_batch_size, Count grad_accum, bool shuffle, Permutation::Word seed,
            Count epoch)
      : planner_(
            length - rows_done,
            {.world_size = world_size, .batch_size = batch_size, .min_batch_size = min_batch_size},
            1, grad_accum),
        rows_done_(rows_done),
        rank_(rank) {
    if (shuffle && length > 0) order_.emplace(length, seed, epoch);
  }

  Count steps() const { return planner_.steps(); }

  Count rows_done_after(Count steps) const { return rows_done_ + planner_.rows_after(steps); }

  /// The result has a list of row indices for each batch in [first, end).
  nb::list batches(Count first, Count end) const {
    std::vector<Permutation::Word> rows;
    std::vector<Count> sizes;
    for (Count step = first; step < end; ++step) {
      const auto [offset, size] = planner_.batch(step, rank_);
      rows.resize(rows.size() + size);
      std::iota(rows.end() - size, rows.end(), rows_done_ + offset);
      sizes.push_back(size);
    }
    if (order_) order_->apply(rows);

    nb::list all;
    std::span<const Permutation::Word> rest = rows;
    for (const Count size : sizes) {
      all.append(to_list(rest.first(size)));
      rest = rest.subspan(size);
    }
    return all;
  }

 private:
  ExactPlanner planner_;
  Count rows_done_;
  Count rank_;
  std::optional<Permutation> order_;
};

}  // namespace

void bind_exact_pass(nb::module_& module) {
  nb::class_<ExactPass>(module, "ExactPass")
      .def(nb::init<Count, Count, Count, Count, Count, Count, Count, bool, Permutation::Word,
                    Count>())
      .def_prop_ro("steps", &ExactPass::steps)
      .def("rows_done_after", &ExactPass::rows_done_after)
      .def("batches", &ExactPass::batches);
}

}  // namespace lockstep::python
