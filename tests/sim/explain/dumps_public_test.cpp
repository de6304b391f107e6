// Dumps from the tests of NVIDIA/nvidia-resiliency-ext, which are kept outside the project.
#include "tests/support/dead_jobs.hpp"
#include "tests/support/program.hpp"

using namespace lockstep;
using namespace lockstep::test;

BOOST_AUTO_TEST_SUITE(dumps_public_test)

BOOST_AUTO_TEST_CASE(exactly_the_faulted_ranks_are_named_and_no_other_if_a_dump_is_lost) {
  const std::string folder = project_path("../shared/hangs/");
  if (!std::filesystem::exists(folder + "lock_gil_1st")) skip_suite("no ../shared/hangs");
  for (const auto& [job, pattern, one, other] : {std::tuple("gpu_error_1st", "left-behind", 12, 14),
                                                 std::tuple("lock_gil_1st", "never-came", 9, 14)}) {
    BOOST_TEST(reading_of(explain::explain_files({folder + job}).main_attempt()) ==
               fmt::format("{} {} {}", pattern, one, other));
    for (int lost = 0; lost < 16; ++lost) {
      std::vector<std::string> paths;
      for (int rank = 0; rank < 16; ++rank) {
        if (rank != lost) paths.push_back(fmt::format("{}{}/_dump_{}", folder, job, rank));
      }
      const RankSet suspects = explain::explain_files(paths).main_attempt().suspects;
      BOOST_TEST(!suspects.empty());
      for (const auto& [first, count] : suspects.ranges())
        BOOST_TEST((count == 1 && (first == one || first == other)), job << " without " << lost);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
