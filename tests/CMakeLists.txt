find_package(Boost REQUIRED COMPONENTS unit_test_framework)

add_library(lockstep_test_support INTERFACE)
target_link_libraries(lockstep_test_support INTERFACE Boost::unit_test_framework lockstep_sim)
target_compile_definitions(lockstep_test_support INTERFACE
  BOOST_TEST_DYN_LINK LOCKSTEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# One program holds every suite. Each file named X_test.cpp holds the suite X_test, which is one
# test under CTest.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS *_test.cpp)
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_executable(lockstep_tests ${support} ${suites})
target_link_libraries(lockstep_tests PRIVATE lockstep_test_support)
set_target_properties(lockstep_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(file IN LISTS suites)
  cmake_path(GET file STEM suite)
  add_test(NAME ${suite} COMMAND lockstep_tests --run_test=${suite})
  set_tests_properties(${suite} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
