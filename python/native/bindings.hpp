// These functions define the module lockstep._native. Its type stubs are in _native.pyi.
#pragma once

#include <nanobind/nanobind.h>

namespace lockstep::python {

namespace nb = nanobind;

void bind_verbs(nb::module_& module);
void bind_data_files(nb::module_& module);
void bind_observation(nb::module_& module);
void bind_exact_pass(nb::module_& module);
void bind_exact_stream(nb::module_& module);
void bind_mix(nb::module_& module);

}  // namespace lockstep::python
