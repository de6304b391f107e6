find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
add_executable(lockstep_bench EXCLUDE_FROM_ALL ${sources})
target_link_libraries(lockstep_bench PRIVATE lockstep_reports benchmark::benchmark_main)

add_executable(loop_model EXCLUDE_FROM_ALL loop_model.cpp)

set_target_properties(lockstep_bench loop_model PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(benchmarks DEPENDS lockstep_bench loop_model)
