// What `explain` makes of Flight Recorder's dumps, whole and damaged.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/base/text.hpp"
#include "sim/explain/dumps/dump.hpp"
#include "tests/support/dead_jobs.hpp"
#include "tests/support/helpers.hpp"

using namespace lockstep;
using namespace lockstep::test;
using namespace std::string_literals;

namespace {

using enum LastState::Does;

Files dumps(Count world_size, const std::vector<LastState>& odd) {
  Files files;
  for (const LastState& state : all_wait_but(world_size, odd)) {
    const std::string json = dump_of(state, world_size);
    if (state.does != vanishes)
      files.emplace_back(fmt::format("trace_{}", state.rank),
                         state.rank % 2 == 0 ? pickled(json) : json);
  }
  return files;
}

std::string entry(std::string_view group, Count number, std::string_view name,
                  std::string_view state = "scheduled") {
  return fmt::format(
      R"({{"process_group":["{}",""],"collective_seq_id":{},"profiling_name":"nccl:{}","state":"{}"}})",
      group, number, name, state);
}

/// Four ranks, of which 0 and 1 form the group 1, and 2 and 3 the group 2.
std::string explained_in_pairs(const std::vector<std::vector<std::string>>& entries) {
  Files files;
  for (std::size_t rank = 0; rank < entries.size(); ++rank) {
    files.emplace_back(
        fmt::format("rank{}.json", rank),
        fmt::format(R"({{"pg_config":{{"0":{{"ranks":"[0, 1, 2, 3]"}},{}}},"entries":[{}]}})",
                    rank < 2 ? R"("1":{"ranks":"[0, 1]"})" : R"("2":{"ranks":[2,3]})",
                    fmt::join(entries[rank], ",")));
  }
  return explained(files);
}

std::string refusal_of(const std::string& bytes) {
  explain::Tree tree;
  return input_error([&] { explain::read_dump(bytes, 0, 0, tree); });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(dumps_test)

BOOST_AUTO_TEST_CASE(dumps_show_who_is_idle_behind_or_in_another_call) {
  BOOST_TEST(explained(dumps(4, {{2, idles}})) == "never-came 2");
  BOOST_TEST(explained(dumps(4, {{.rank = 1, .number = 8}})) == "left-behind 1");
  BOOST_TEST(explained(dumps(4, {{.rank = 3, .elements = 1}})) == "calls-differ 3");
  BOOST_TEST(explained(dumps(4, {})) == "same-collective");
  BOOST_TEST(explained(dumps(2, {{0, idles}, {1, idles}})) == "no-failure");
  // A dump may only have been lost.
  BOOST_TEST(explained(dumps(4, {{2, vanishes}})) == "several-absent");
}

BOOST_AUTO_TEST_CASE(a_rank_that_finished_a_smaller_call_alone_is_the_odd_one) {
  Files files = dumps(4, {});
  files[1].second = replaced(dump_of({1, idles, 10}, 4), "[[640]]", "[[1]]");
  BOOST_TEST(explained(files) == "calls-differ 1");
}

BOOST_AUTO_TEST_CASE(waits_are_followed_through_groups_and_transfers) {
  const std::string all = entry("0", 5, "all_reduce");
  const std::string done = entry("0", 4, "all_reduce", "completed");
  BOOST_TEST(explained_in_pairs({{all}, {all}, {done}, {entry("2", 7, "all_gather")}}) ==
             "never-came 2");
  BOOST_TEST(explained_in_pairs({{all}, {all}, {entry("2", 0, "recv 0<-1")}, {done}}) ==
             "never-came 3");
  // Rank 2 may have skipped the pair's call, or rank 3 may have made it too early.
  BOOST_TEST(explained_in_pairs({{all}, {all}, {all}, {entry("2", 7, "all_reduce")}}) ==
             "deadlock");
  BOOST_TEST(explained_in_pairs({{entry("0", 4, "recv 0<-1")}, {all}, {all}, {all}}) == "deadlock");
  // The root of a broadcast gets through while another rank waits for the one that is late.
  const std::string cast = entry("0", 5, "broadcast");
  const std::string sent = entry("0", 5, "broadcast", "completed");
  BOOST_TEST(explained_in_pairs({{sent}, {sent}, {done}, {cast}}) == "never-came 2");
}

BOOST_AUTO_TEST_CASE(the_calls_behind_a_ranks_oldest_count_too) {
  const std::string done = entry("0", 4, "all_reduce", "completed");
  const std::string from_rank_0 = entry("0", 4, "recv 2<-0");
  BOOST_TEST(explained_in_pairs({{done},
                                 {entry("1", 3, "all_gather")},
                                 {from_rank_0, entry("2", 7, "all_gather")},
                                 {done}}) == "never-came 0 3");
  const std::string all = entry("0", 5, "all_reduce");
  BOOST_TEST(explained_in_pairs({{all},
                                 {all},
                                 {from_rank_0, entry("2", 7, "all_gather")},
                                 {entry("2", 7, "all_gather", "completed"), all}}) ==
             "left-behind 2");
}

BOOST_AUTO_TEST_CASE(transfers_of_a_batch_that_has_ended_are_not_open) {
  const std::string all = entry("0", 5, "all_reduce");
  BOOST_TEST(explained_in_pairs({{all},
                                 {all},
                                 {all},
                                 {entry("2", 0, "send 1->0"),
                                  entry("2", 0, "coalesced", "completed")}}) == "never-came 3");
}

BOOST_AUTO_TEST_CASE(real_dumps_of_gloo_name_the_sleeping_rank) {
  // Rank 1 sleeps. The others have dumped after their timeouts, which gloo records as ended calls.
  for (const std::string glob : {"trace_?", "*.json"})
    BOOST_TEST(reading_of(explain::explain_files({project_path("tests/data/hangs/dumps/" + glob)})
                              .main_attempt()) == "never-came 1");
}

BOOST_AUTO_TEST_CASE(a_log_and_dumps_complete_each_other) {
  Files files = dumps(4, {{0, vanishes}, {3, vanishes}});
  files.emplace_back("job.log", log_of({{0}, {1}, {3, idles}}));
  BOOST_TEST(explained(files) == "never-came 3");
}

BOOST_AUTO_TEST_CASE(a_dump_that_is_cut_anywhere_is_passed_over) {
  for (const std::size_t rank : {0, 1}) {
    Files files = dumps(5, {{2, idles}});
    const std::string whole = files[rank].second;
    for (std::size_t length = 0; length < whole.size(); length += 7) {
      files[rank].second = whole.substr(0, length);
      const explain::Explanation result = explain::explain_texts(files);
      const std::string_view cause =
          explain::looks_like_dump(files[rank].second) ? "cut short" : "named like";
      BOOST_TEST(contains(result.files[rank].problem, cause));
      BOOST_TEST(reading_of(result.main_attempt()) == "never-came 2");
      BOOST_TEST(result.main_attempt().unobserved.front() == static_cast<Count>(rank));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_pickle_that_would_run_code_is_refused) {
  for (const char opcode : "cRbio\x81\x92\x93PQ\x82"s)
    BOOST_TEST(contains(refusal_of("\x80\x02"s + opcode + "os\nsystem\n."), "is not plain data"));
}

BOOST_AUTO_TEST_CASE(nesting_and_repeats_have_limits) {
  BOOST_TEST(
      contains(refusal_of("\x80\x02N" + std::string(40, '\x85') + "."), "nested more than 32"));
  BOOST_TEST(contains(refusal_of("\x80\x02" + std::string(40, '(')), "nested more than 32"));
  BOOST_TEST(contains(refusal_of(std::string(40, '[')), "nested more than 32"));
  BOOST_TEST(contains(refusal_of("\x80\x02Nr\xFF\xFF\xFF\x7F."), "damaged"));
  // One entry with many keys, listed many times.
  const std::string one = pickled(entry("0", 1, "all_reduce"));
  std::string bomb =
      "\x80\x02](" + one.substr(2, one.size() - 4) + std::string(20'000, 'N') + "uq\x01";
  for (int copy = 0; copy < 10'000; ++copy) bomb += "h\x01";
  BOOST_TEST(contains(refusal_of(bomb + "e."), "too many times"));
}

BOOST_AUTO_TEST_CASE(what_is_no_dump_of_this_rank_is_refused_by_its_cause) {
  BOOST_TEST(contains(refusal_of(pickled(R"({"weights":[1]})")), "no Flight Recorder dump"));
  BOOST_TEST(contains(refusal_of(R"({"entries":[],"pg_config":{}})"), "TORCH_FR_BUFFER_SIZE"));
  BOOST_TEST(
      contains(refusal_of(R"({"pg_config":{"3":{"ranks":"[1, 2]"}}})"), "not in its group '3'"));
}

BOOST_AUTO_TEST_CASE(the_rank_is_read_from_the_name) {
  for (const std::string name : {"a7/nccl_trace_rank_12", "_dump_12", "job4411_12.json.bz2",
                                 "rank-12_20310704.pkl", "012.lz4"})
    BOOST_TEST(explain::rank_in_name(name).value_or(-1) == 12, name);
  BOOST_TEST(!explain::rank_in_name("run3/trace.pkl"));
}

BOOST_AUTO_TEST_CASE(a_dump_after_other_text_is_not_taken_for_a_healthy_log) {
  const std::string quoted = "```json\n" + dump_of({0}, 2) + "\n```\n";
  BOOST_TEST(input_error([&] { explained(quoted); }) ==
             "job.log: it has other text before a dump's JSON. Save the JSON alone");
  BOOST_TEST(explained(quoted + log_of({{0}, {1}})) == "same-collective");
}

BOOST_AUTO_TEST_SUITE_END()
