#include "tests/support/program.hpp"

namespace lockstep::test {
namespace {

/// Real processes on this machine, which speak over loopback and shared memory alone.
Ran run_mpi(int processes, const std::string& arguments, std::string_view input = "") {
  if (shell("command -v mpirun && command -v lockstep-mpi").status != 0)
    skip_suite("Open MPI is not installed");
  // Open MPI does not free all that it allocates.
  return shell(
      fmt::format(
          "ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe "
          "--bind-to none --timeout 120 --host localhost --mca pml ob1 --mca btl self,vader "
          "--mca oob_tcp_if_include lo -n {} lockstep-mpi {}",
          processes, arguments),
      input);
}

void expect_same(int processes, const std::string& arguments, std::string_view input = "") {
  const Ran together = run_mpi(processes, arguments, input);
  const Ran alone = run(arguments, input);
  BOOST_TEST(together.status == alone.status, arguments << '\n' << together.err);
  BOOST_TEST(!alone.out.empty());
  BOOST_TEST((together.out == alone.out), arguments);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(mpi_test)

BOOST_AUTO_TEST_CASE(processes_change_no_byte) {
  const std::string grid =
      "sweep --data examples/data --batch-norm --promises --allow unread-rows --threads 2 --vary "
      "strategy=reference,merlin,nemo-tarred --vary world_size=1..12 --vary batch_size=1..300";
  expect_same(3, grid);
  expect_same(2, grid + " --format csv");
  expect_same(3,
              "sweep --simulate --faults --strategy exact --rows 500 --batch-size 4 --read-ms 0.1 "
              "--world-size 3 --vary seed=1..200 --format csv");
  expect_same(3, "sweep --ring --world-size 4 --scheme truncate --vary elements=27,28");
}

BOOST_AUTO_TEST_CASE(only_the_first_process_reads_and_prints) {
  expect_same(3, "sweep - --every-row-count --format json",
              R"({"strategy":"exact","rows":[100],"batch_size":64,"world_size":4})"
              "\n"
              R"({"strategy":"megatron","rows":[900],"batch_size":16,"world_size":2})"
              "\n");
  const Ran bad = run_mpi(3, "sweep --vary wrld_size=1");
  BOOST_TEST(bad.status == 2);
  BOOST_TEST(contains(bad.err, "wrld_size=1"));
  BOOST_TEST(bad.err.find("wrld_size=1") == bad.err.rfind("wrld_size=1"));
}

BOOST_AUTO_TEST_CASE(the_plain_program_does_not_link_mpi) {
  const Ran libraries = shell("ldd \"$(command -v lockstep)\"");
  BOOST_TEST(libraries.status == 0);
  BOOST_TEST(libraries.out.find("libmpi") == libraries.out.npos);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test
