#include "fuzz/subjects/subject_oracle.hpp"

#include <iterator>
#include <set>

#include "fuzz/oracles/promise_violations.hpp"
#include "sim/base/error.hpp"
#include "sim/base/json.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::fuzz {
namespace {

constexpr Promises kAsked{Promise::in_bounds,       Promise::no_repeats,  Promise::equal_steps,
                          Promise::one_short_batch, Promise::min_batch,   Promise::few_unread,
                          Promise::worker_balance,  Promise::one_interval};

/// A Strategy's lay_out is a plain function, so it reads the subject's answer from a thread-local.
struct Answer {
  Value json;
  std::optional<check::BrokenPromise> split_source;
};
thread_local Answer* current_answer = nullptr;

const Array& list_of(const Value* value, Count length, std::string_view what) {
  const Array* list = value != nullptr ? value->as_array() : nullptr;
  if (list == nullptr)
    bad_input("expected a list of {}, not {}", what,
              value != nullptr ? value->describe() : "nothing");
  if (length >= 0 && std::ssize(*list) != length)
    bad_input("it lists {} {}, not {}", list->size(), what, length);
  return *list;
}

std::vector<Count> numbers_of(const Value& value, std::string_view what) {
  std::vector<Count> numbers;
  for (const Value& item : list_of(&value, -1, "numbers"))
    numbers.push_back(whole_number(item, what, -kMaxCount, kMaxCount));
  return numbers;
}

/// An interval outside its source becomes a run outside the data, which breaks `in-bounds`.
Run to_run(const Pass& pass, const std::vector<Count>& interval) {
  if (interval.size() != 3 && interval.size() != 5)
    bad_input("an interval is [source, start, end], not {} numbers", interval.size());
  const Count source = interval[0];
  const Count start = interval[1];
  const Count end = interval[2];
  if (start == end) return {};
  if (source < 0 || source >= pass.sources || start < 0 || end < start ||
      end > pass.scenario.rows[source])
    return Run::range(-1, 1);
  if (interval.size() == 3) return Run::range(pass.starts[source] + start, end - start);
  const Count block = interval[3];
  const Count stride = interval[4];
  if (block < 1 || block > std::min(stride, kMaxBatchSize))
    bad_input("an interval's block must be from 1 to its stride");
  Run run = Run::strided(pass.starts[source] + start, end - start, block, stride);
  run.count = run.rows_below(pass.starts[source] + end);
  return run;
}

/// The subject's batches replace the default ones. Leftover rows are dropped, short batches first.
void take_batches(const Value& listed, Count batch_size, RankLayout& layout) {
  Count surplus = layout.totals.rows;
  for (const Value& entry : list_of(&listed, -1, "batches")) {
    const std::vector<Count> run = numbers_of(entry, "a batch");
    if (run.size() != 2 || run[1] < 0 || (run[1] > 0 && (run[0] < 1 || run[0] > batch_size)))
      bad_input("batches are [size, count], of 1 to batch_size rows");
    if (run[1] == 0) continue;
    if (saturating_mul(run[0], run[1]) > surplus)
      bad_input("a rank's batches hold more rows than its intervals");
    surplus -= run[0] * run[1];
    append_batches(layout.sizes, run[0], run[1]);
  }
  for (const bool short_only : {true, false}) {
    for (Stream& stream : layout.streams) {
      const Count dropped =
          short_only ? (stream.pattern.short_rows <= surplus ? stream.pattern.short_rows : 0)
                     : std::min(surplus, stream.length);
      stream.length -= dropped;
      surplus -= dropped;
      stream.pattern = {};
    }
  }
  layout.add_up();
}

void lay_out_answer(const Pass& pass, LayoutSink& sink) {
  Answer& answer = *current_answer;
  const Array& ranks = list_of(answer.json.find("intervals"), pass.ranks, "ranks in `intervals`");
  const Value* batches = answer.json.find("batches");
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    RankLayout& layout = sink.begin_rank(pass.workers);
    const Array& workers = list_of(&ranks[rank], pass.workers, "workers");
    for (Count worker = 0; worker < pass.workers; ++worker) {
      Stream& stream = layout.streams[worker];
      std::set<Count> sources;
      for (const Value& interval : list_of(&workers[worker], -1, "intervals")) {
        const std::vector<Count> bounds = numbers_of(interval, "an interval's bound");
        const Run run = to_run(pass, bounds);
        add_reads(stream.lap, run.count);
        stream.add(run);
        // Even two adjacent intervals of one source would cost a worker a second connection.
        if (run.count > 0 && run.first >= 0 && !sources.insert(bounds[0]).second)
          answer.split_source = {Promise::one_interval, 2, 1, rank, bounds[0]};
      }
    }
    layout.cut(pass.batch, 0);
    if (batches != nullptr && !batches->is_null())
      take_batches(list_of(batches, pass.ranks, "ranks in `batches`")[rank], pass.batch, layout);
    sink.end_rank();
  }
}

const Strategy kAnswered{.name = "subject",
                         .keys = {Key::num_workers, Key::drop_last, Key::min_batch_size},
                         .lay_out = lay_out_answer};

}  // namespace

Scenario as_subject_sees_it(const Scenario& scenario) {
  Scenario told;
  for (const Key key : kSubjectKeys) info(key).copy(scenario, told.set(key));
  told.num_workers = std::max<Count>(told.num_workers, 1);
  told.drop_last = told.drop_last.value_or(false);
  return told;
}

Violations SubjectOracle::judge(const Scenario& scenario) {
  const Job job(as_subject_sees_it(scenario), kAnswered);
  if (scenario.min_batch_size > scenario.batch_size)
    bad_input("a subject is never given a min_batch_size above batch_size");
  std::string line;
  try {
    line = planner_->ask(to_json(to_value(job.scenario())));
    Answer answer{parse_json(line, "line")};
    current_answer = &answer;
    check::PromiseResult result = promises_.check(job, kAsked);
    current_answer = nullptr;
    if (result.over_budget) bad_input("it is too large to judge");
    if (answer.split_source && !result.ids().contains(Promise::one_interval))
      result.broken.push_back(*answer.split_source);
    Violations violations;
    add_broken_promises(result, violations);
    return violations;
  } catch (const SubjectError& error) {
    return {{"subject-error", error.what(), true, error.is_slow}};
  } catch (const InputError& error) {
    planner_->discard();
    return {{"subject-error",
             fmt::format("the subject's answer makes no sense: {}. It was {}", error.what(),
                         in_quotes(line)),
             true}};
  }
}

}  // namespace lockstep::fuzz
