#include "reports/verbs/check_report.hpp"

#include "reports/figures/figures.hpp"
#include "reports/html/parts.hpp"
#include "reports/verbs/measures.hpp"
#include "reports/verbs/mix_section.hpp"
#include "reports/verbs/pass_sections.hpp"
#include "reports/verbs/sections.hpp"

namespace lockstep::reports {
namespace {

std::string pass_text(const Job& job, const check::CheckResult& result) {
  const Scenario& scenario = job.scenario();
  const auto files = static_cast<Count>(scenario.files.size());
  std::string text =
      fmt::format("\n{} in {}", counted(job.rows_in(0), "row"),
                  files > 0 ? counted(files, "file") : counted(job.sources(), "source"));
  if (files > job.sources()) text += fmt::format(", read as {}", counted(job.sources(), "source"));
  if (job.is_mix()) {
    text = fmt::format("\n{} in an epoch, mixed from {}", counted(job.total_rows(), "row"),
                       counted(job.sources(), "source"));
  }
  if (job.checkpoint() != nullptr)
    text += fmt::format(", {} already consumed", number(job.checkpoint()->consumed_rows));
  if (!result.counted) return text + "\n";
  if (job.draws_at_random())
    return fmt::format("{}, drawn at random\n{}", text, ranks_table(result.pass));
  const check::RowCounts& rows = result.pass.rows;
  const std::string rounds =
      result.epochs > 1 ? fmt::format("The trainer goes round the data, so max_steps takes {}.\n",
                                      counted(*result.epochs, "epoch"))
                        : "";
  return fmt::format("{}: {} unread, {} repeated{}\n{}{}", text, number(rows.unread),
                     number(rows.repeated),
                     scenario.depends_on_data() ? ", before any filter or cut by cost" : "", rounds,
                     ranks_table(result.pass));
}

std::string history_text(const Job& job, const check::CheckResult& result) {
  if (!result.history || result.history->restarts.empty()) return "";
  const std::string rows = job.draws_at_random()
                               ? ""
                               : fmt::format("{}: {} unread, {} repeated",
                                             job.loop().epochs > 1 ? ", in the worst epoch" : "",
                                             number(result.unread()), number(result.repeated()));
  return fmt::format("\nThat is the job unbroken. Across its restarts{}\n{}", rows,
                     restarts_text(result.history->restarts));
}

void write_counts(JsonWriter& json, const Job& job, const check::CheckResult& result) {
  const check::PassSummary& pass = result.pass;
  write_batches(json, pass);
  if (!job.draws_at_random()) {
    json.field("unread", result.unread());
    json.field("repeated", result.repeated());
  }
  write_declared_steps(json, pass);
  json.field("loader_len", pass.loader.loader_len);
  json.field("stalled_ranks", pass.loader.stalled_ranks);
}

std::string check_headline(const Job& job, const Judgement& judgement) {
  const Scenario& scenario = job.scenario();
  // A list of batch sizes says how many rows are read, but not which ones.
  const bool lists_batches = job.strategy().keys.contains(Key::batches);
  const char* rows = scenario.depends_on_data() ? "the data decides which rows are read"
                     : job.is_mix()             ? "each source gives its share"
                     : !lists_batches           ? "every row is read once"
                     : scenario.rows.empty()    ? "rows were not checked"
                                                : "the rows add up";
  const char* steps = scenario.mode == Mode::predict ? "" : "the ranks stay in step, and ";
  return headline(judgement, scenario, std::string(steps) + rows);
}

Markup pass_tiles(const Job& job, const check::CheckResult& result) {
  if (!result.counted) return {};
  const check::PassSummary& pass = result.pass;
  const std::string steps =
      number(pass.fewest_batches) +
      (pass.most_batches == pass.fewest_batches ? "" : " to " + number(pass.most_batches));
  std::vector<Tile> each{{number(job.rows_in(0)), "rows in " + counted(job.sources(), "source")},
                         {steps, "batches on " + counted(job.shape().world_size, "rank")}};
  if (!job.draws_at_random()) {
    each.push_back({number(result.unread()), "unread"});
    each.push_back({number(result.repeated()), "repeated"});
  }
  return tiles(each);
}

}  // namespace

Markup check_html(const Job& job, const check::CheckResult& result, const explore::LazyHints& hints,
                  const check::PlanSelection& selection, const Markup& middle,
                  const Markup& advice) {
  const Judgement& judgement = result.judgement;
  return banner(judgement.verdict(), check_headline(job, judgement)) +
         findings_html(judgement, job.scenario()) + pass_tiles(job, result) +
         pass_figures(job, result, selection) +
         paragraphs_html(mix_text(job) + measures_text(job.scenario(), judgement) +
                         history_text(job, result)) +
         middle + assumptions_html(assumptions(job)) +
         (advice.empty() ? hints_html(job.scenario(), hints()) : advice);
}

std::string check_text(const Job& job, const check::CheckResult& result,
                       const explore::LazyHints& hints, std::string_view middle,
                       const std::string& advice) {
  const Judgement& judgement = result.judgement;
  return fmt::format("{}\n{}{}{}{}{}", check_headline(job, judgement),
                     findings_text(judgement, job.scenario()),
                     pass_text(job, result) + mix_text(job) +
                         measures_text(job.scenario(), judgement) + history_text(job, result),
                     middle, assumptions_text(assumptions(job)),
                     advice.empty() ? hints_text(job.scenario(), hints()) : advice);
}

void write_check(JsonWriter& json, const Job& job, const check::CheckResult& result) {
  write_judgement(json, result.judgement, job.scenario());
  if (result.counted) write_counts(json, job, result);
  write_mix(json, job);
  if (result.epochs) json.field("epochs", *result.epochs);
  if (!result.pass.loader.error.empty()) json.field("error", result.pass.loader.error);
  write_assumptions(json, assumptions(job));
}

Report check_report(const Job& job, const check::CheckResult& result,
                    const explore::LazyHints& hints) {
  return {.text = [&] { return check_text(job, result, hints); },
          .json =
              [&](JsonWriter& json) {
                write_check(json, job, result);
                write_scenario(json, job.scenario());
              },
          .cases =
              [&] {
                return single_case(result.judgement, job.scenario(),
                                   check_text(job, result, hints));
              },
          .html = [&] { return check_html(job, result, hints).html; }};
}

}  // namespace lockstep::reports
