lockstep_layer(${CMAKE_CURRENT_SOURCE_DIR} EXCLUDE "/(main|mpi/[^/]*)\\.cpp$" LIBRARIES CLI11::CLI11)
target_compile_definitions(lockstep_cli PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")

add_executable(lockstep main.cpp)
target_link_libraries(lockstep PRIVATE lockstep_cli)
install(TARGETS lockstep)
install(FILES completion.bash RENAME lockstep
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# All that `./dev build` makes.
add_custom_target(programs DEPENDS lockstep)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_executable(lockstep-mpi mpi/main.cpp mpi/mpi_links.cpp mpi/work_kinds.cpp)
  target_link_libraries(lockstep-mpi PRIVATE lockstep_cli MPI::MPI_CXX)
  add_dependencies(programs lockstep-mpi)
  install(TARGETS lockstep-mpi)
endif()
