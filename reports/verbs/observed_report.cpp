#include "reports/verbs/observed_report.hpp"

#include "reports/verbs/pass_sections.hpp"
#include "reports/verbs/sections.hpp"

namespace lockstep::reports {
namespace {

using fmt::format;

constexpr auto kNotChecked = names(
    "All ranks shared one process, and so one hash order. In a real job each has its own, so a "
    "loader that shards list(set(names)) may skip and repeat rows there. Sort such a list first.",
    "Only one epoch was read, and a shuffle may split the rows differently in another.");

/// RowEvidence says whether the observation can count unread rows and repeated rows.
struct RowEvidence {
  bool tells_unread = false;
  bool tells_repeated = false;
  const char* all_well = "";
  const char* assumed = "";
};

RowEvidence row_evidence(const referee::ObservedResult& observed) {
  const bool total_known = !observed.judged.job.scenario().rows.empty();
  if (observed.ids == referee::RowIds::none && total_known) {
    return {true, true, "the ranks stay in step, and the rows add up",
            "only their total is compared, so a lost row may hide a repeated one: give row_ids"};
  }
  if (observed.ids == referee::RowIds::none) {
    return {false, false, "the ranks stay in step; rows were not checked",
            "not checked: give rows and row_ids"};
  }
  if (!total_known) {
    return {false, true, "the ranks stay in step, and no row is read twice",
            "told apart by row_ids; unread ones are not counted: give rows"};
  }
  return {true, true, "the ranks stay in step, and every row is read once",
          "told apart by row_ids"};
}

Assumptions observed_assumptions(const referee::ObservedResult& observed) {
  const Job& job = observed.judged.job;
  const std::string ranks = counted(job.shape().world_size, "rank");
  const auto& checkpoint = observed.resumed_from;
  return {
      {"loader", checkpoint ? format("your own, saved after {} on {} and resumed on {}",
                                     counted(checkpoint->after_steps, "batch"),
                                     counted(checkpoint->world_size, "rank"), ranks)
                            : format("your own, run for one pass on {}", ranks)},
      {"rows", format("{}{}", row_evidence(observed).assumed,
                      observed.rows_from_dataset ? ". The total is len(loader.dataset): give rows "
                                                   "if the loader is meant to read another number"
                                                 : "")},
      {"loop", loop_words(job.scenario())}};
}

std::string pass_text(const referee::ObservedResult& observed) {
  const auto& [job, result] = observed.judged;
  if (!result.counted) return "";
  const check::RowCounts& rows = result.pass.rows;
  const RowEvidence evidence = row_evidence(observed);
  std::string text =
      evidence.tells_unread
          ? format("{}: {} unread", counted(job.total_rows(), "row"), number(rows.unread))
          : counted(rows.reads, "row") + " read";
  if (evidence.tells_repeated) text += format(", {} repeated", number(rows.repeated));
  return format("\n{}{}\n{}", text, observed.resumed_from ? ". After the resume:" : "",
                ranks_table(result.pass));
}

std::string observed_text(const referee::ObservedResult& observed, const explore::Hints& tried) {
  const Judgement& judgement = observed.judged.result.judgement;
  const Scenario& scenario = observed.judged.job.scenario();
  std::string hints = hints_text(scenario, tried);
  if (!hints.empty()) hints += "  Here a flag is a keyword, or a change to your loader.\n";
  std::string not_checked = "\nNot checked\n";
  for (const std::string_view words : kNotChecked) not_checked += paragraph("  - ", words);
  return format("{}\n{}{}{}{}{}", headline(judgement, scenario, row_evidence(observed).all_well),
                findings_text(judgement, scenario), pass_text(observed),
                assumptions_text(observed_assumptions(observed)), not_checked, hints);
}

void write_observed(JsonWriter& json, const referee::ObservedResult& observed) {
  const auto& [job, result] = observed.judged;
  write_judgement(json, result.judgement, job.scenario());
  if (result.counted) {
    write_batches(json, result.pass);
    const RowEvidence evidence = row_evidence(observed);
    json.field("unread", evidence.tells_unread ? Value(result.pass.rows.unread) : Value());
    json.field("repeated", evidence.tells_repeated ? Value(result.pass.rows.repeated) : Value());
    write_declared_steps(json, result.pass);
  }
  write_assumptions(json, observed_assumptions(observed));
  json.field("not_checked", kNotChecked);
  write_scenario(json, job.scenario());
}

}  // namespace

Report observed_report(const referee::ObservedResult& observed, const explore::Hints& hints) {
  return {.text = [&] { return observed_text(observed, hints); },
          .json = [&](JsonWriter& json) { write_observed(json, observed); }};
}

}  // namespace lockstep::reports
