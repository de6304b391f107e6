find_package(Boost REQUIRED COMPONENTS unit_test_framework)

# One program holds every suite. Each file named X_test.cpp holds the suite X_test, which is one
# test under CTest.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS *_test.cpp)
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_executable(lockstep_tests ${support} ${suites})
lockstep_precompile(lockstep_tests <boost/test/unit_test.hpp>)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
add_dependencies(lockstep_tests programs)
target_link_libraries(lockstep_tests PRIVATE Boost::unit_test_framework lockstep_commands)
target_compile_definitions(lockstep_tests PRIVATE BOOST_TEST_DYN_LINK)
set_source_files_properties(${support} PROPERTIES COMPILE_DEFINITIONS
  "LOCKSTEP_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";LOCKSTEP_BIN_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"")
# The time goes into the code under test, and optimising the assertions doubles the build.
target_compile_options(lockstep_tests PRIVATE -O0)
set_target_properties(lockstep_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(file IN LISTS suites)
  cmake_path(GET file STEM suite)
  add_test(NAME ${suite} COMMAND lockstep_tests --run_test=${suite})
  set_tests_properties(${suite} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

if(NOT LOCKSTEP_SANITIZERS)
  # It builds the package and, the first time, fetches PyTorch.
  add_test(NAME python_test COMMAND ${PROJECT_SOURCE_DIR}/dev pytest)
  set_tests_properties(python_test PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON TIMEOUT 3600)
endif()

add_subdirectory(bench)
