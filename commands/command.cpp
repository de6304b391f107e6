#include "commands/command.hpp"

#include "reports/html/page.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/assumptions.hpp"

namespace lockstep::commands {
std::vector<Option> Command::all_options() const {
  std::vector<Option> all = options;
  if (subjects.empty()) return all;
  if (std::ranges::count(options, "allow", &Option::name) == 0)
    all.push_back({"allow", Option::Kind::findings, "ID", "Lower a finding to a warning"});
  all.push_back({"deny", Option::Kind::findings, "ID", "Raise a finding to an error"});
  all.push_back(
      {"budget", Option::Kind::whole, "N",
       fmt::format(
           "Units of work to spend on a scenario before giving up, as unknown (default: {})",
           kDefaultBudget)});
  return all;
}

Answer Command::answer(Request request) const {
  const std::string note = reports::grouped_rows_words(request.scenario);
  const bool is_for_people =
      request.format == reports::Format::text || request.format == reports::Format::html;
  Answer answer = run(request);
  if (note.empty()) return answer;
  if (!is_for_people || answer.report.is_script) {
    answer.notes.push_back(note);
    return answer;
  }
  const reports::Report& plain = answer.keep(answer.report);
  answer.report.text = [&plain, note] { return fmt::format("NOTE: {}\n\n{}", note, plain.text()); };
  answer.report.html = [&plain, note] {
    return (reports::paragraphs_html(note) + reports::report_body(plain)).html;
  };
  return answer;
}

std::span<const Command> all_commands() {
  static const std::vector<Command> commands{
#define COMMAND(name) name##_command(),
#include "commands/commands.def"
#undef COMMAND
  };
  return commands;
}

const Command& command_named(std::string_view name) {
  std::vector<std::string_view> known;
  for (const Command& command : all_commands()) known.push_back(command.name);
  return all_commands()[index_of("verb", name, known)];
}

}  // namespace lockstep::commands
