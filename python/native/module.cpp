#include "python/native/bindings.hpp"
#include "sim/base/error.hpp"

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it.
NB_MODULE(_native, module) {
  using namespace lockstep::python;
  // A blocked loader's thread may still hold objects when Python exits.
  nb::set_leak_warnings(false);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const lockstep::InputError& error) {
      PyErr_Format(PyExc_ValueError, "%s", error.what());
    }
  });
  module.attr("version") = LOCKSTEP_VERSION;
  bind_verbs(module);
  bind_data_files(module);
  bind_observation(module);
  bind_exact_pass(module);
  bind_exact_stream(module);
  bind_mix(module);
}
