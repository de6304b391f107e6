// In lockstep-mpi, process 0 runs the program and the others help with sweeps and fuzz campaigns.
#include <cstdio>

#include "cli/mpi/mpi_links.hpp"
#include "cli/mpi/work_kinds.hpp"
#include "cli/program.hpp"

int main(int argc, char** argv) try {
  using namespace lockstep;
  cli::MpiLinks links;
  if (links.self() != 0) {
    serve(links, cli::work_kinds());
    return 0;
  }
  const Cluster cluster(links, cli::work_kinds());
  const int status = cli::run_program({argv + 1, argv + argc}, cluster);
  cluster.dismiss();
  return status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "lockstep: %s\n", error.what());
  return 2;
}
