#include "fuzz/subjects/subject_oracle.hpp"

#include <iterator>
#include <set>

#include "fuzz/oracles/promise_violations.hpp"
#include "fuzz/subjects/ring_subject.hpp"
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

constexpr Promises kAlsoAsked{Promise::no_needless_drop, Promise::rank_balance,
                              Promise::source_spread};
constexpr Promises kOfRows{Promise::in_bounds, Promise::no_repeats, Promise::few_unread,
                           Promise::equal_steps};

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

const Strategy kAnswered{
    .name = "subject",
    .keys = {Key::num_workers, Key::drop_last, Key::min_batch_size, Key::checkpoint},
    .lay_out = lay_out_answer,
    .resumes = Resumes::by_keys};

/// The rows that each worker has delivered after some batches, as [source, start, end].
std::vector<std::array<Count, 3>> consumed_rows(const Value& answer, Count most) {
  std::vector<std::array<Count, 3>> consumed;
  for (const Value& rank : *answer.find("intervals")->as_array()) {
    for (const Value& worker : *rank.as_array()) {
      Count left = most;
      for (const Value& interval : *worker.as_array()) {
        const std::vector<Count> bounds = numbers_of(interval, "an interval's bound");
        // Of a strided interval, one block is enough to leave a hole.
        const Count rows =
            std::min({left, bounds[2] - bounds[1], bounds.size() == 5 ? bounds[3] : left});
        if (rows > 0) consumed.push_back({bounds[0], bounds[1], bounds[1] + rows});
        left = bounds.size() == 5 && rows > 0 ? 0 : left - rows;
      }
    }
  }
  std::ranges::sort(consumed);
  return consumed;
}

}  // namespace

Scenario as_subject_sees_it(const Scenario& scenario) {
  Scenario told;
  if (scenario.elements) {
    for (const Key key : kRingSubjectKeys) info(key).copy(scenario, told.set(key));
    return told;
  }
  for (const Key key : kSubjectKeys) info(key).copy(scenario, told.set(key));
  told.num_workers = std::max<Count>(told.num_workers, 1);
  told.drop_last = told.drop_last.value_or(false);
  return told;
}

void with_answered_job(const Scenario& scenario, std::string_view line,
                       const std::function<void(const Job&)>& use) {
  Answer answer{parse_json(line, "line")};
  current_answer = &answer;
  use(Job(scenario, kAnswered));
  current_answer = nullptr;
}

Violations unless_subject_fails(OutsidePlanner& planner, const std::string& line,
                                const std::function<Violations()>& judge) try {
  return judge();
} catch (const SubjectError& error) {
  return {{"subject-error", error.what(), true, error.is_slow}};
} catch (const InputError& error) {
  planner.discard();
  return {{"subject-error",
           fmt::format("the subject's answer makes no sense: {}. It was {}", error.what(),
                       in_quotes(line)),
           true}};
}

Violations SubjectOracle::judge(const Scenario& scenario) {
  const Job job(as_subject_sees_it(scenario), kAnswered);
  if (scenario.min_batch_size > scenario.batch_size)
    bad_input("a subject is never given a min_batch_size above batch_size");
  return unless_subject_fails(*planner_, line_, [&] {
    line_ = planner_->ask(to_json(to_value(job.scenario())));
    Violations violations = judge_answer(job, every_promise_ ? kAsked | kAlsoAsked : kAsked);
    for (Violation& violation : violations) violation.answer = line_;
    const bool has_sound_rows = std::ranges::none_of(violations, [](const Violation& each) {
      return kOfRows.contains(named<Promise>("promise", each.id));
    });
    if (every_promise_ && has_sound_rows) judge_resume(job, violations);
    return violations;
  });
}

Violations SubjectOracle::judge_answer(const Job& job, Promises asked) {
  Answer answer{parse_json(line_, "line")};
  current_answer = &answer;
  check::PromiseResult result = promises_.check(job, asked);
  current_answer = nullptr;
  if (result.over_budget) bad_input("it is too large to judge");
  if (answer.split_source && asked.contains(Promise::one_interval) &&
      !result.ids().contains(Promise::one_interval))
    result.broken.push_back(*answer.split_source);
  Violations violations;
  add_broken_promises(result, violations);
  return violations;
}

/// Asks again, as after a checkpoint at which every worker has delivered a batch.
void SubjectOracle::judge_resume(const Job& job, Violations& violations) {
  const auto consumed = consumed_rows(parse_json(line_, "line"), job.shape().batch_size);
  // A planner may split each stretch that is left over all its workers, so the answer grows fast.
  constexpr std::size_t kMostStretches = 64;
  if (consumed.empty() || consumed.size() + job.sources() > kMostStretches ||
      job.shape().world_size * job.shape().num_workers > 64)
    return;
  Scenario resumed = job.scenario();
  for (const auto& [source, start, end] : consumed)
    resumed.set(Key::checkpoint)
        .checkpoint.emplace_back(fmt::format("s{}:{}", source, start), end - 1);
  JsonWriter request;
  request.object([&] {
    const Value keys = to_value(job.scenario());
    for (const Member& key : *keys.as_object()) request.field(key.name, key.value);
    request.field("consumed", consumed);
  });
  line_ = planner_->ask(request.take());
  const Violations broken = judge_answer(Job(resumed, kAnswered), kOfRows);
  if (broken.empty()) return;
  violations.push_back(
      {.id = std::string(name_of(Promise::exact_resume)),
       .detail = fmt::format("after a resume from one batch of each worker, {}", broken[0].detail),
       .answer = ""});
}

}  // namespace lockstep::fuzz
