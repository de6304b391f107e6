// The numbers in other projects' reports, against what their catalogue cases give.
#include "tests/support/program.hpp"

namespace lockstep::test {
namespace {

Ran result_of(std::string_view verb, std::string_view name, std::string_view flags = "") {
  return run(fmt::format("{} catalogue/{}.toml --format json {}", verb, name, flags));
}

std::string evidence(const Ran& ran, std::string_view id, std::string_view name) {
  const Value result = ran.json();
  for (const Value& finding : *result.find("findings")->as_array()) {
    if (*finding.find("id")->as_text() == id) return field(finding, name);
  }
  return "(no such finding)";
}

struct Reported {
  const char* name;
  const char* field;
  const char* value;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(public_incidents_test)

BOOST_AUTO_TEST_CASE(passes_have_the_reported_counts) {
  for (const auto& [name, count, value] : std::vector<Reported>{
           {"ray-workers-drop-all", "steps", "[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]"},
           {"ray-workers-drop-all", "unread", "50000"},
           {"accelerate-padded-eval", "steps", "[20,20,20,20]"},
           {"accelerate-padded-eval", "repeated", "600"},
           {"rf-detr-image-scored-twice", "steps", "[11,11]"},
           {"rf-detr-image-scored-twice", "repeated", "1"},
           {"mmseg-one-image-batch", "batches", "[[[2,334],[1,1]]]"},
           {"detectron2-worker-tails", "steps", "[4]"},
           {"detectron2-worker-tails", "unread", "14"},
           {"lightning-unsharded-stream", "steps", "[626,626]"},
           {"webdataset-one-shard", "error", R"("a worker has no rows")"},
           {"megatron-empty-last-batch", "error", R"("a rank gets an empty last batch")"},
           {"verl-token-budget", "steps", "[5,1]"},
           {"trl-packed-length", "steps", "[4283]"},
           {"webdataset-epoch-per-worker", "steps", "[3200,3200]"},
           {"mosaic-more-nodes-than-rows", "steps", "[64]"}}) {
    BOOST_TEST(result_of("check", name).field(count) == value, name << ": " << count);
  }
  BOOST_TEST(evidence(result_of("check", "torchtune-leftover-gradients"), "accum-leftover",
                      "batches") == "7");
  BOOST_TEST(evidence(result_of("check", "dali-empty-batch"), "small-batch", "rows") == "0");
  BOOST_TEST(evidence(result_of("check", "apex-half-global-batch"), "ragged-microbatches",
                      "step") == "25");
}

BOOST_AUTO_TEST_CASE(resumes_lose_or_repeat_the_reported_rows) {
  for (const auto& [name, id, rows] : std::vector<Reported>{
           {"transformers-resume-on-more-ranks", "resume-skips-rows", "[[0,4,8]]"},
           {"verl-resume-at-epoch-end", "resume-skips-rows", "[[0,0,60]]"},
           {"kempnerforge-second-resume", "resume-repeats-rows", "[[0,10,40]]"},
           {"lhotse-prefetched-batches", "resume-skips-rows", "[[0,75000,75008]]"}}) {
    BOOST_TEST(evidence(result_of("simulate", name), id, "intervals") == rows, name);
  }
  BOOST_TEST(result_of("simulate", "verl-resume-at-epoch-end").field("steps") == "[60]");
  BOOST_TEST(result_of("simulate", "datasets-unsaved-buffer").field("unread") == "9");
}

BOOST_AUTO_TEST_CASE(the_faulty_rules_are_sound_away_from_their_faults) {
  BOOST_TEST(
      result_of("simulate", "verl-resume-at-epoch-end", R"(--restarts '[{"after_steps":59}]')")
          .status == 0);
  BOOST_TEST(
      result_of("simulate", "kempnerforge-second-resume", R"(--restarts '[{"after_steps":30}]')")
          .status == 0);
}

BOOST_AUTO_TEST_CASE(a_rolled_back_epoch_is_carried_over_once) {
  const Ran ran =
      result_of("simulate", "verl-resume-at-epoch-end",
                R"(--epochs 3 --checkpoint-every 60 --restarts '[{"after_steps":70}]')");
  BOOST_TEST(ran.field("steps") == "[120]");
  BOOST_TEST(ran.field("unread") == "60");
}

BOOST_AUTO_TEST_CASE(a_filter_after_sharding_hangs) {
  BOOST_TEST(result_of("simulate", "torchspec-filter-after-sharding").field("outcome") ==
             R"("stuck")");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
