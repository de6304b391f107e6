#include "reports/verbs/explain_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/figures/waits_figure.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/explanation.hpp"
#include "reports/verbs/advice_report.hpp"
#include "reports/verbs/sections.hpp"
#include "sim/base/text.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::reports {
namespace {

using explain::ExplainedAttempt;
using explain::Explanation;
using explain::InputFile;
using explain::RankRow;

constexpr std::string_view kRehearse = "To repeat it on CPU, with the job's own arguments:";

class ExplainReport {
 public:
  ExplainReport(const Explanation& explanation, const CheckedJob* checked)
      : explanation_(explanation), main_(explanation.main_attempt()), checked_(checked) {}

  std::string text() const {
    std::string text = top_line() + "\n";
    for (const ExplainedAttempt& attempt : explanation_.attempts) {
      if (has_restarts()) text += fmt::format("\n== {}\n", attempt_line(attempt));
      text += attempt_text(attempt);
    }
    const std::vector<std::string> skipped = passed_over_lines();
    if (!skipped.empty()) text += "\nPassed over\n";
    for (const std::string& line : skipped) text += paragraph("  - ", line);
    if (checked_ != nullptr) {
      text += "\n" +
              paragraph("", prediction_words(checked_->prediction, checked_->job.scenario())) +
              fixes_text(checked_->job, checked_->advice);
    }
    if (is_predicted()) return text;
    text += "\n" + paragraph("Next: ", next_words(main_));
    const std::string command = rehearsal_command(main_);
    return command.empty() ? text
                           : text + fmt::format("      {}\n        {}\n", kRehearse, command);
  }

  Markup html() const {
    Markup page = banner(explanation_.verdict(), top_line());
    for (const ExplainedAttempt& attempt : explanation_.attempts) {
      if (has_restarts()) page += markup("<h2>{}</h2>", attempt_line(attempt));
      page += attempt_html(attempt);
    }
    Markup skipped;
    for (const std::string& line : passed_over_lines()) skipped += markup("<li>{}</li>", line);
    if (!skipped.empty()) page += section("Passed over", markup("<ul>{}</ul>", skipped));
    if (checked_ != nullptr) {
      page +=
          section("The scenario",
                  markup("<p>{}</p>",
                         prose(prediction_words(checked_->prediction, checked_->job.scenario())))) +
          fixes_html(checked_->job, checked_->advice);
    }
    if (is_predicted()) return page;
    Markup next = markup("<p>{}</p>", prose(next_words(main_)));
    if (const std::string command = rehearsal_command(main_); !command.empty())
      next += markup("<p>{}</p>", kRehearse) + command_html(command);
    return page + section("Next", next);
  }

  void write(JsonWriter& json) const {
    write_attempt(json, main_, explanation_.verdict());
    json.key("attempts").array(explanation_.attempts, [&](const ExplainedAttempt& attempt) {
      json.object([&] { write_attempt(json, attempt, attempt.verdict()); });
    });
    json.field("next", next_words(main_));
    if (const std::string command = rehearsal_command(main_); !command.empty())
      json.field("command", command);
    json.field("logs", Count{std::ranges::count(explanation_.files, InputFile::Kind::log,
                                                &InputFile::kind)});
    json.field("dumps", Count{std::ranges::count(explanation_.files, InputFile::Kind::dump,
                                                 &InputFile::kind)});
    json.key("passed_over").array(explanation_.files, [&](const InputFile& file) {
      if (file.problem.empty()) return;
      json.object([&] {
        json.field("file", file.path);
        json.field("reason", file.problem);
      });
    });
    if (checked_ == nullptr) return;
    json.key("prediction").object([&] {
      const explain::Prediction& prediction = checked_->prediction;
      json.field("agreement", name_of(prediction.agreement));
      json.field("message", prediction_words(prediction, checked_->job.scenario()));
      if (prediction.finding != nullptr) {
        json.field("finding", name_of(prediction.finding->id));
        write_ranks(json.key("ranks"), prediction.finding->ranks);
      }
      write_fixes(json, checked_->job, checked_->advice);
    });
    json.field("scenario", to_value(checked_->job.scenario()));
  }

  /// There is a case for each attempt.
  std::vector<Case> cases() const {
    std::vector<Case> all;
    for (const ExplainedAttempt& attempt : explanation_.attempts) {
      const bool is_main = &attempt == &main_;
      const Verdict verdict = is_main ? explanation_.verdict() : attempt.verdict();
      Case& test = all.emplace_back(
          Case{.name = has_restarts() ? fmt::format("attempt {}", attempt_number(attempt)) : "",
               .status = verdict == Verdict::safe ? Case::Status::passed : Case::Status::failed,
               .verdict = verdict,
               .summary = is_main ? top_line() : verdict_line(attempt),
               .details = is_main ? text() : attempt_text(attempt)});
      if (!attempt.finding) continue;
      test.errors.insert(*attempt.finding);
      const explain::Citation from = attempt.from;
      const explain::Place& place = attempt.place;
      const bool has_code = place.line > 0 && path_kind(place.file) == PathKind::file;
      test.annotations.push_back({.title = std::string(name_of(*attempt.finding)),
                                  .message = test.summary + "\n" + attempt_text(attempt),
                                  .file = has_code        ? place.file
                                          : from.file < 0 ? ""
                                                          : explanation_.files[from.file].path,
                                  .line = has_code ? place.line : from.line});
    }
    return all;
  }

 private:
  using Rows = std::vector<std::vector<std::string>>;

  bool has_restarts() const { return explanation_.attempts.size() > 1; }
  bool is_predicted() const {
    return checked_ != nullptr && checked_->prediction.agreement == explain::Agreement::same_ranks;
  }
  Count attempt_number(const ExplainedAttempt& attempt) const {
    return &attempt - explanation_.attempts.data() + 1;
  }

  static std::string verdict_line(const ExplainedAttempt& attempt) {
    constexpr auto kWords = names("SAFE", "UNSAFE", "UNKNOWN");
    return fmt::format("{}: {}", kWords[static_cast<std::size_t>(attempt.verdict())],
                       message_of(attempt).headline);
  }

  std::string attempt_line(const ExplainedAttempt& attempt) const {
    return fmt::format("Attempt {} of {}: {}", attempt_number(attempt),
                       explanation_.attempts.size(), message_of(attempt).headline);
  }

  std::string top_line() const {
    if (explanation_.verdict() != main_.verdict())
      return "UNKNOWN: some of the input cannot be read, and the rest shows no failure";
    return verdict_line(main_) +
           (has_restarts() ? fmt::format(" (attempt {})", attempt_number(main_)) : "");
  }

  std::vector<std::string> passed_over_lines() const {
    constexpr Count kMostNamed = 20;
    std::vector<std::string> lines;
    Count all = 0;
    for (const InputFile& file : explanation_.files) {
      if (file.problem.empty() || ++all > kMostNamed) continue;
      lines.push_back(fmt::format("{}{}: {}",
                                  file.kind == InputFile::Kind::log ? "the end of " : "",
                                  printable(file.path), file.problem));
    }
    if (all > kMostNamed)
      lines.push_back(counted(all - kMostNamed, "more file") + ", which --format json lists");
    return lines;
  }

  /// The first row has the heads. A column that would be empty is left out.
  Rows table(const ExplainedAttempt& attempt, std::size_t most_rows,
             std::size_t longest_state) const {
    Rows rows{{"ranks", "state", "code", "from"}};
    for (const RankRow& row : attempt.rows) {
      if (rows.size() > most_rows) {
        rows.push_back(
            {"...",
             counted(std::ssize(attempt.rows) - static_cast<Count>(most_rows), "more set") +
                 " of ranks",
             "", ""});
        break;
      }
      rows.push_back({rank_numbers(row.ranks), shortened(state_words(row), longest_state),
                      code_words({std::string(last_name(row.place.file)), row.place.line}),
                      citation_words(explanation_, row.from)});
    }
    const auto has_code = [](const auto& row) { return !row[2].empty(); };
    if (std::ranges::count_if(rows, has_code) == 1) {
      for (auto& row : rows) row.erase(row.begin() + 2);
    }
    return rows.size() == 1 ? Rows() : rows;
  }

  std::string message_with_source(const ExplainedAttempt& attempt) const {
    const std::string message = message_of(attempt).message;
    return attempt.remark
               ? fmt::format("{} ({})", message, citation_words(explanation_, attempt.remark->from))
               : message;
  }

  static std::string_view label_of(const ExplainedAttempt& attempt) {
    return attempt.finding ? name_of(*attempt.finding) : name_of(attempt.pattern);
  }

  std::string attempt_text(const ExplainedAttempt& attempt) const {
    const Rows rows = table(attempt, 16, 72);
    std::string text = rows.empty() ? "\n" : "\n" + columns("  ", rows) + "\n";
    if (attempt.verdict() != Verdict::safe)
      text += fmt::format("{}: {}\n", attempt.finding ? "error" : "unknown", label_of(attempt));
    return text + paragraph("  ", message_with_source(attempt));
  }

  Markup attempt_html(const ExplainedAttempt& attempt) const {
    const Verdict tone = attempt.verdict();
    Markup html = markup("<div class=\"finding {}\"><p>{} <code>{}</code></p><p>{}</p></div>\n",
                         name_of(tone), badge(tone, attempt.finding ? "error" : name_of(tone)),
                         label_of(attempt), message_with_source(attempt));
    const Rows rows = table(attempt, 1000, 400);
    if (rows.empty()) return html;
    std::vector<std::vector<Markup>> cells;
    for (const auto& row : std::span(rows).subspan(1)) {
      cells.emplace_back();
      for (const std::string& cell : row) cells.back().push_back(markup("{}", cell));
    }
    return html + section("Who waits for whom", waits_figure(attempt)) +
           section("Where each rank stood", table_html(rows.front(), cells));
  }

  void write_citation(JsonWriter& json, explain::Citation from) const {
    if (from.file >= 0) json.field("file", explanation_.files[from.file].path);
    if (from.line > 0) json.field("line", from.line);
  }

  void write_row(JsonWriter& json, const RankRow& row) const {
    const explain::Call& call = row.call;
    write_ranks(json.key("ranks"), row.ranks);
    json.field("state", name_of(row.state));
    json.field("message", state_words(row));
    if (!call.kind.empty()) json.field("call", call.kind);
    json.field("number", call.number);
    json.field("elements", call.elements);
    if (!call.group.empty()) json.field("group", call.group);
    if (!row.group_title.empty()) json.field("group_title", row.group_title);
    if (!row.waits_for.empty()) write_ranks(json.key("waits_for"), row.waits_for);
    write_citation(json, row.from);
  }

  void write_cause(JsonWriter& json, const ExplainedAttempt& attempt) const {
    const Message message = message_of(attempt);
    json.field("id", label_of(attempt));
    if (attempt.finding) json.field("severity", name_of(Severity::error));
    json.field("message", fmt::format("{}. {}", capitalised(message.headline), message.message));
    write_ranks(json.key("ranks"), attempt.ranks());
    write_citation(json, attempt.from);
    json.key("sites").array(attempt.rows, [&](const RankRow& row) {
      if (row.place.line == 0) return;
      json.object([&] {
        write_ranks(json.key("ranks"), row.ranks);
        json.field("file", row.place.file);
        json.field("line", row.place.line);
        json.field("operation", state_words(row));
      });
    });
  }

  void write_attempt(JsonWriter& json, const ExplainedAttempt& attempt, Verdict verdict) const {
    json.field("verdict", name_of(verdict));
    write_ranks(json.key("suspects"), attempt.suspects);
    write_ranks(json.key("unobserved"), attempt.unobserved);
    const auto write_one = [&] { json.object([&] { write_cause(json, attempt); }); };
    json.key("findings").array([&] {
      if (attempt.finding) write_one();
    });
    if (attempt.verdict() == Verdict::unknown) json.key("doubts").array(write_one);
    json.field("pattern", name_of(attempt.pattern));
    json.field("world_size", attempt.world_size);
    json.field("world_size_is_stated", attempt.knows_world_size);
    json.key("states").array(
        attempt.rows, [&](const RankRow& row) { json.object([&] { write_row(json, row); }); });
  }

  const Explanation& explanation_;
  const ExplainedAttempt& main_;
  const CheckedJob* checked_;
};

}  // namespace

Report explain_report(const Explanation& explanation, const CheckedJob* checked) {
  const ExplainReport report(explanation, checked);
  return {.text = [report] { return report.text(); },
          .json = [report](JsonWriter& json) { report.write(json); },
          .cases = [report] { return report.cases(); },
          .html = [report] { return report.html().html; }};
}

}  // namespace lockstep::reports
