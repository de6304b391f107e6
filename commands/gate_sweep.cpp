#include "commands/gate_sweep.hpp"

#include <fmt/format.h>

#include "reports/messages/sweep.hpp"
#include "reports/verbs/sweep_report.hpp"

namespace lockstep::commands {
namespace {

/// Text is written as after `--vary KEY=`, and any other value stands for itself.
std::string value_text(const Value& value) {
  return value.as_text() != nullptr ? *value.as_text() : to_json(value);
}

/// `vary` is a table from keys to their values, or a list of "KEY=VALUES".
std::vector<std::string> axes_of(const Value& vary) {
  std::vector<std::string> axes;
  if (const Array* list = vary.as_array()) {
    for (const Value& axis : *list) axes.push_back(text_of(axis, "each of vary"));
  } else if (const Object* table = vary.as_object()) {
    for (const Member& axis : *table) {
      std::vector<std::string> values;
      const Array* listed = axis.value.as_array();
      for (const Value& value : listed != nullptr ? std::span(*listed) : std::span(&axis.value, 1))
        values.push_back(value_text(value));
      axes.push_back(fmt::format("{}={}", axis.name, fmt::join(values, ",")));
    }
  } else {
    axes.push_back(text_of(vary, "vary"));
  }
  return axes;
}

}  // namespace

void run_gate_sweep(const Document& document, GateCase& gate, const std::atomic<bool>* stop) {
  const Value& file = document.value;
  const auto flag = [&](std::string_view name) {
    return file.find(name) != nullptr && flag_of(*file.find(name), name);
  };
  const Value* vary = file.find("vary");
  explore::SweepRequest request{
      .vary = vary != nullptr ? axes_of(*vary) : std::vector<std::string>(),
      .every_row_count = flag("every_row_count"),
      .every_restart = flag("every_restart"),
      .method = {.by = flag("simulate") ? Runner::simulate : Runner::check, .policy = gate.policy}};
  if (request.vary.empty() && !request.every_row_count && !request.every_restart)
    bad_input("a sweep needs vary, every_row_count or every_restart");
  if (gate.scenario.elements || std::ranges::any_of(request.vary, [](const std::string& axis) {
        return axis.starts_with("elements=");
      }))
    request.method.by = Runner::ring;

  const explore::Sweep sweep(gate.scenario, request);
  const explore::SweepResult result = explore::run_sweep(sweep, {.stop = stop});
  if (result.interrupted) throw Interrupted();
  const explore::Tally& tally = result.tally;
  if (!tally.invalid.empty()) bad_input("{}", reports::invalid_points_line(tally));
  if (explore::judged(tally.verdicts) == 0) bad_input("every point of the sweep was skipped");

  tally.errors.for_each([&](FindingId id, Count) { gate.judgement.add(id, Severity::error); });
  tally.unknown_reasons.for_each(
      [&](UnknownReason reason, Count) { gate.judgement.unknown_reasons.insert(reason); });
  const reports::Report report = reports::sweep_report(sweep, result);
  gate.report = report.text();
  JsonWriter json;
  json.object([&] {
    report.json(json);
    json.key("findings").array(gate.judgement.errors(), [&](FindingId id) {
      json.object([&] {
        json.field("id", name_of(id));
        json.field("severity", "error");
      });
    });
  });
  gate.result = json.take();
}

}  // namespace lockstep::commands
