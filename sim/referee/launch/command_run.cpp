#include "sim/referee/launch/command_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "sim/base/error.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"
#include "sim/referee/launch/output.hpp"
#include "sim/referee/record/fields.hpp"

namespace lockstep::referee {
namespace {

namespace fs = std::filesystem;

void write_json(const fs::path& file, const auto& write_fields) {
  JsonWriter json;
  json.object([&] { write_fields(json); });
  const fs::path staged = file.native() + ".part";
  std::ofstream(staged) << json.take();
  fs::rename(staged, file);
}

Launch launch_of(const Fields& of) {
  Launch launch{.style = named<LaunchStyle>("launcher", of.text("style")),
                .python = of.text("python"),
                .script = of.text("script"),
                .is_module = of.flag("is_module"),
                .args = of.texts("args"),
                .folder = of.text("folder"),
                .gpus = of.number("gpus"),
                .rank = of.number("rank")};
  const Count nodes = std::max<Count>(of.number("nodes"), 1);
  if (of.number("per_node") > 0)
    launch.asked = {saturating_mul(nodes, of.number("per_node")), nodes};
  const Value* variables = of.find("environment");
  if (variables == nullptr || variables->as_object() == nullptr)
    bad_input("a launch has no environment");
  for (const Member& variable : *variables->as_object())
    launch.environment[variable.name] = text_of(variable.value, "a variable");
  return launch;
}

}  // namespace

CommandRun::CommandRun(Session& session, const ScriptJob& job,
                       const std::vector<std::string>& words, const fs::path& job_folder)
    : folder_(session.make_folder("command")),
      output_(folder_ / "command.log"),
      has_network_(job.network) {
  Program program{session.probe_command(job.python, "launchers.command", "main"),
                  session.environment(), job.working_folder(), output_};
  const fs::path context = program.environment["LOCKSTEP_COMMAND"] = folder_ / "context.json";
  write_json(context, [&](JsonWriter& json) {
    json.field("folder", folder_.native());
    json.field("job_folder", job_folder.native());
    json.field("working_folder", program.folder);
    json.field("words", words);
    json.key("fidelities").array(job.fidelities, [&](Fidelity each) { json.value(name_of(each)); });
    if (const auto shape = job.shape()) json.field("gpus", shape->per_node());
  });
  session.start(program);
}

CommandRun::Request CommandRun::read(const fs::path& file) const {
  std::string text;
  std::getline(std::ifstream(file), text, '\0');
  const Fields of(text);
  const std::string kind = of.text("is");
  if (kind == "cannot") throw NotStarted(UnknownReason::cannot_rehearse, printable(of.text("why")));
  if (kind == "start_over") return {Request::Kind::start_over};
  if (kind != "launch") return {.status = of.number("status")};
  Launch launch = launch_of(of);
  launch.environment = rehearsed(std::move(launch.environment), has_network_);
  return {Request::Kind::launch, std::move(launch)};
}

CommandRun::Request CommandRun::await(const RunLimits& limits) {
  while (true) {
    std::optional<fs::path> first;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      if (entry.path().extension() == ".request" && (!first || entry.path() < *first))
        first = entry.path();
    }
    if (first) {
      Request request = read(*first);
      unanswered_.push_back(fs::path(*first).replace_extension(".answer"));
      fs::remove(*first);
      return request;
    }
    cap_output(output_);
    if (const Cutoff cutoff = limits.cutoff(); cutoff != Cutoff::none)
      throw NotStarted(cutoff, end_of_output(output_));
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

CommandRun::Request CommandRun::next(const RunLimits& limits) {
  for (const fs::path& answer : std::exchange(unanswered_, {})) std::ofstream(answer).close();
  return await(limits);
}

std::vector<Launch> CommandRun::ranks_of(Launch first, Shape shape, const RunLimits& limits) {
  if (first.style != LaunchStyle::task) return {std::move(first)};
  const bool is_slurms = first.environment.contains("SLURM_STEP_ID");
  // A script that starts its tasks itself starts all that it asks for.
  const Count tasks = is_slurms ? shape.world_size : first.asked.value_or(shape).world_size;
  if (is_slurms) {
    write_json(folder_ / "tasks", [&](JsonWriter& json) {
      json.field("ranks", tasks);
      json.field("per_node", shape.per_node());
    });
  }
  std::vector<Launch> all{std::move(first)};
  while (std::ssize(all) < tasks) {
    Request request = await(limits);
    if (request.kind != Request::Kind::launch || request.launch.style != LaunchStyle::task) {
      throw NotStarted(UnknownReason::no_launch,
                       fmt::format("The command started {} of its {} ranks.", all.size(), tasks),
                       end_of_output(output_));
    }
    all.push_back(std::move(request.launch));
  }
  std::ranges::sort(all, {}, &Launch::rank);
  return all;
}

}  // namespace lockstep::referee
