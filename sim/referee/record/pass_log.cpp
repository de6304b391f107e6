#include "sim/referee/record/pass_log.hpp"

#include <fstream>

#include "sim/base/error.hpp"

namespace lockstep::referee {
namespace {

LoaderSettings settings_of(const Record& record) {
  return {.id = {record.number("loader"), record.number("number")},
          .strategy = record.texts("strategy"),
          .workers = record.number("workers"),
          .batch_size = record.maybe("batch_size"),
          .length = record.maybe("length"),
          .total = record.maybe("total"),
          .selection = record.maybe("selection"),
          .shards = record.numbers("shards"),
          .is_stream = record.flag("stream"),
          .drops_last = record.flag("drop_last"),
          .replaces = record.flag("replaces"),
          .repeats_in_place = record.flag("repeats_in_place"),
          .shuffles = record.flag("shuffles"),
          .shuffles_shards = record.flag("shuffles_shards"),
          .reads_all = record.flag("reads_all"),
          .dispatches = record.flag("dispatched")};
}

void add_batch(PassLog& log, const Record& record) {
  LoggedBatch& batch = log.batches.emplace_back();
  batch.worker = record.number("worker");
  batch.indices = record.numbers("indices");
  for (const Value& row : record.list("fields")) batch.fields.push_back(Record::numbers_of(&row));
  batch.size = record.maybe("size").value_or(batch.rows());
  // A dataset that fetches a whole batch at once may give it in a form that has no rows.
  if (batch.fields.size() != batch.rows()) batch.fields.assign(batch.rows(), {});
  if (!log.data) log.data = record.maybe("data");
}

void add_use(PassLog& log, const Record& record) {
  const Count batch = record.number("used");
  if (batch < 0 || batch >= log.delivered) bad_input("a rank reports a batch that it never had");
  log.last_step = record.number("step");
  if (log.used++ == 0) log.first_step = log.last_step;
  if (log.last_step == log.first_step) ++log.in_first_step;
  log.is_exact &= record.flag("exact");
  if (!log.batches.empty()) log.batches[batch].step = log.last_step;
}

}  // namespace

PassLog read_pass_log(std::istream& lines, bool with_rows) {
  PassLog log;
  bool is_first = true;
  // A rank that is killed may leave a last line that has no end.
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    if (line.starts_with(R"({"fields")")) {
      ++log.delivered;
      if (with_rows) add_batch(log, Record(line));
      continue;
    }
    const Record record(line);
    if (std::exchange(is_first, false)) {
      log.place = record.place();
      log.loader = settings_of(record);
      log.began_at = record.number("step");
    }
    if (record.find("used") != nullptr) add_use(log, record);
    log.trains |= record.flag("trains");
    log.ended |= record.flag("ended");
    log.is_trimmed |= record.flag("trimmed");
    log.epoch_end += record.text("epoch_end");
  }
  return log;
}

PassLog read_pass_log(const std::filesystem::path& file, bool with_rows) {
  std::ifstream lines(file);
  PassLog log = read_pass_log(lines, with_rows);
  log.file = file;
  return log;
}

}  // namespace lockstep::referee
