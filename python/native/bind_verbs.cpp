#include <nanobind/stl/string.h>

#include "python/native/bindings.hpp"
#include "python/native/fuzzing.hpp"
#include "python/native/interruptible.hpp"
#include "python/native/verbs.hpp"
#include "reports/formats/printer.hpp"
#include "sim/scenario/keys.hpp"

namespace lockstep::python {
namespace {

template <Answer (*Run)(const Request&, const Progress&)>
Answer call(const std::string& json) {
  return run_interruptibly(
      [json](const Progress& progress) { return Run(Request(json), progress); });
}

std::string render(const Answer& answer, const std::string& format, const std::string& verb) {
  std::string text;
  Printer printer(named<Format>("format", format), verb,
                  [&](std::string_view part) { text += part; });
  printer.print(answer.report);
  printer.finish();
  return text;
}

/// For python/write_keywords.py.
std::string key_table() {
  JsonWriter json;
  json.array(all_keys(), [&](const KeyInfo& key) {
    json.object([&] {
      json.field("name", key.name);
      json.field("syntax", name_of(key.syntax));
      json.field("choices", key.choices);
      json.field("topic", name_of(key.topic));
    });
  });
  return json.take();
}

}  // namespace

void bind_verbs(nb::module_& module) {
  nb::class_<Answer>(module, "Answer")
      .def("render", render, nb::call_guard<nb::gil_scoped_release>());
  module.def("check", call<run_check>)
      .def("plan", call<run_plan>)
      .def("simulate", call<run_simulate>)
      .def("ring", call<run_ring>)
      .def("sweep", call<run_sweep>)
      .def("advise", call<run_advise>)
      .def("fuzz", call<run_fuzz>)
      .def("key_table", key_table);
}

}  // namespace lockstep::python
