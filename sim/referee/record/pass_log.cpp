#include "sim/referee/record/pass_log.hpp"

#include <algorithm>
#include <fstream>

#include "sim/base/error.hpp"
#include "sim/referee/record/fields.hpp"

namespace lockstep::referee {
namespace {

LoaderSettings settings_of(const Fields& of) {
  return {.id = {of.number("loader"), of.number("number")},
          .strategy = of.texts("strategy"),
          .workers = of.number("workers"),
          .batch_size = of.maybe("batch_size"),
          .length = of.maybe("length"),
          .total = of.maybe("total"),
          .selection = of.maybe("selection"),
          .shards = of.numbers("shards"),
          .is_stream = of.flag("stream"),
          .drops_last = of.flag("drop_last"),
          .replaces = of.flag("replaces"),
          .shuffles = of.flag("shuffles"),
          .shuffles_shards = of.flag("shuffles_shards"),
          .reads_all = of.flag("reads_all"),
          .dispatches = of.flag("dispatched")};
}

void add_batch(PassLog& log, const Fields& of) {
  LoggedBatch& batch = log.batches.emplace_back();
  batch.worker = of.number("worker");
  batch.indices = of.numbers("indices");
  for (const Value& row : of.list("fields")) batch.fields.push_back(Fields::numbers_of(&row));
  batch.size = of.maybe("size").value_or(batch.rows());
  // A dataset that fetches a whole batch at once may give it in a form that has no rows.
  if (std::ssize(batch.fields) != batch.rows()) batch.fields.assign(batch.rows(), {});
  batch.opens_file = of.flag("opens_file");
  log.draws |= of.flag("draws");
  if (!log.data) log.data = of.maybe("data");
}

void add_use(PassLog& log, const Fields& of) {
  const Count batch = of.number("used");
  if (batch < 0 || batch >= log.delivered) bad_input("a rank reports a batch that it never had");
  log.last_step = of.number("step");
  if (log.used++ == 0)
    std::tie(log.first_step, log.skips_first) = std::pair(log.last_step, batch > 0);
  if (log.last_step == log.first_step) ++log.in_first_step;
  log.last_used = std::max(log.last_used, batch);
  if (log.batches.empty()) return;
  log.batches[batch].step = log.last_step;
  log.batches[batch].number_in_job = of.number("batch");
}

void add_cuts(Cuts& cuts, const Fields& of) {
  const bool is_gathered = of.flag("gathered");
  cuts.is_trimmed |= of.flag("trimmed");
  cuts.gathers_objects |= of.flag("gathers_objects");
  if (const auto rows = of.maybe("cut")) (is_gathered ? cuts.gathered : cuts.own).push_back(*rows);
  if (const auto end = of.maybe("keeps")) cuts.kept.push_back(*end);
  Count& most = is_gathered ? cuts.gathered_leave_torch : cuts.own_leave_torch;
  most = std::max(most, of.number("leaves_torch"));
}

std::vector<Count> numbers_in(const std::filesystem::path& file) {
  std::error_code missing;
  const std::uintmax_t bytes = std::filesystem::file_size(file, missing);
  std::vector<Count> numbers(missing ? 0 : bytes / sizeof(Count));
  std::ifstream(file, std::ios::binary)
      .read(reinterpret_cast<char*>(numbers.data()),
            static_cast<std::streamsize>(std::span(numbers).size_bytes()));
  return numbers;
}

}  // namespace

Count PassLog::rows() const {
  Count sum = 0;
  for (const LoggedBatch& batch : batches) sum += batch.rows();
  return sum;
}

Count PassLog::used_rows() const {
  Count sum = 0;
  for (const LoggedBatch& batch : batches) sum += batch.step ? batch.rows() : 0;
  return sum;
}

std::span<const LoggedBatch> PassLog::batches_handed() const {
  const auto is_used = [](const LoggedBatch& batch) { return batch.step.has_value(); };
  const auto last_use = std::find_if(batches.rbegin(), batches.rend(), is_used).base();
  // A loop that skips batches along the way may skip the last ones too.
  const bool skips = !std::all_of(batches.begin(), last_use, is_used);
  return {batches.begin(), ended && skips && !is_drained ? batches.end() : last_use};
}

PassLog read_pass_log(std::istream& lines, bool with_rows, std::vector<Count> left_out) {
  PassLog log;
  bool is_first = true;
  // A rank that is killed may leave a last line that has no end.
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    if (line.starts_with(R"({"fields")")) {
      ++log.delivered;
      if (with_rows) add_batch(log, Fields(line));
      continue;
    }
    const Fields of(line);
    if (std::exchange(is_first, false)) {
      log.place = of.place();
      log.loader = settings_of(of);
      log.began_at = of.number("step");
    }
    if (of.find("used") != nullptr) {
      add_use(log, of);
      continue;
    }
    if (const auto batches = of.maybe("left_out")) {
      log.left_out = *batches;
      log.before_gap = log.delivered;
    }
    log.trains |= of.flag("trains");
    log.ended |= of.flag("ended");
    log.is_drained |= of.flag("drained");
    log.is_called_after_end |= of.flag("called_after_end");
    log.stopped_together |= of.flag("stopped_together");
    log.is_for_one_rank |= of.flag("is_for_one_rank");
    log.redrawn += of.number("redrawn");
    log.epoch_end += of.text("epoch_end");
    add_cuts(log.cuts, of);
  }
  if (with_rows && log.before_gap && !left_out.empty()) {
    // The middle counts as trained on when the batch after it is.
    const auto next = log.batches.begin() + *log.before_gap;
    const auto step = next == log.batches.end() ? std::nullopt : next->step;
    log.batches.insert(next, {.size = std::ssize(left_out),
                              .indices = std::move(left_out),
                              .step = step,
                              .left_out = std::max<Count>(log.left_out, 1)});
  }
  return log;
}

PassLog read_pass_log(const std::filesystem::path& file, bool with_rows) {
  std::ifstream lines(file);
  PassLog log = read_pass_log(
      lines, with_rows, with_rows ? numbers_in(file.native() + ".left-out") : std::vector<Count>());
  log.file = file;
  return log;
}

}  // namespace lockstep::referee
