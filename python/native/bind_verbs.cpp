#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "commands/fuzz_loader.hpp"
#include "python/native/bindings.hpp"
#include "python/native/interruptible.hpp"
#include "python/native/request.hpp"
#include "reports/formats/printer.hpp"
#include "sim/model/scenario/keys.hpp"
#include "sim/referee/rehearsal.hpp"

namespace lockstep::python {
namespace {

/// The Python function returns (True, answer) or (False, error). If it raises, as it does on
/// Ctrl-C, the campaign ends.
class FunctionPlanner final : public fuzz::OutsidePlanner {
 public:
  explicit FunctionPlanner(nb::handle function) : function_(function) {}

  std::string ask(const std::string& scenario) override {
    const nb::gil_scoped_acquire held;
    const auto [answered, text] = nb::cast<std::pair<bool, std::string>>(function_(scenario));
    if (!answered) throw fuzz::SubjectError(text);
    return text;
  }

 private:
  nb::handle function_;  ///< The caller keeps the function alive during the campaign.
};

commands::Answer run(const std::string& verb, const std::string& json) {
  return run_interruptibly([&command = commands::command_named(verb), json](
                               const Progress& progress, const CatchInterrupts& catch_interrupts) {
    commands::Request request = read_request(command, json, progress);
    if (request.options.word("state") || command.name == "gate")
      request.host.catch_interrupts = catch_interrupts;
    return command.answer(std::move(request));
  });
}

/// The campaign runs on the calling thread, because only that thread may call the function.
commands::Answer fuzz_function(const std::string& json, nb::handle function) {
  const commands::Command& command = commands::command_named("fuzz");
  commands::Request request = read_request(command, json);
  request.host.make_planner = [function] { return std::make_unique<FunctionPlanner>(function); };
  return command.answer(std::move(request));
}

/// The function takes an index on each axis. It returns the errors there, each an id and a message,
/// and why there is no verdict, if there is none. It runs on the calling thread.
commands::Answer fuzz_loader(const std::string& json, nb::handle judge, nb::handle replay) {
  using Judged = std::pair<std::vector<std::pair<std::string, std::string>>, std::string>;
  return commands::fuzz_loader(
      read_request(commands::command_named("fuzz"), json),
      [judge](const explore::Place& place) {
        const nb::gil_scoped_acquire held;
        auto [errors, unjudged] = nb::cast<Judged>(judge(place));
        fuzz::PointOutcome outcome{.unjudged = std::move(unjudged)};
        for (auto& [id, message] : errors)
          outcome.faults.push_back({std::move(id), "", std::move(message)});
        return outcome;
      },
      [replay](const explore::Place& place) {
        const nb::gil_scoped_acquire held;
        return nb::cast<std::string>(replay(place));
      });
}

std::string render(const commands::Answer& answer, const std::string& format,
                   const std::string& verb) {
  std::string text;
  reports::Printer printer(named<reports::Format>("format", format), verb,
                           [&](std::string_view part) { text += part; });
  printer.print(answer.report);
  printer.finish();
  return text;
}

/// python/write_keywords.py reads this table.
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
  nb::class_<commands::Answer>(module, "Answer")
      .def("render", render, nb::call_guard<nb::gil_scoped_release>())
      .def_prop_ro("is_bad_input",
                   [](const commands::Answer& answer) {
                     return answer.status == commands::Status::bad_input;
                   })
      .def_ro("notes", &commands::Answer::notes);
  module.def("run", run)
      .def("fuzz_function", fuzz_function, nb::call_guard<nb::gil_scoped_release>())
      .def("fuzz_loader", fuzz_loader, nb::call_guard<nb::gil_scoped_release>())
      .def("keep_imports", referee::Rehearser::keep_imports)
      .def("key_table", key_table);
}

}  // namespace lockstep::python
