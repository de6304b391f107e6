lockstep_layer(${CMAKE_CURRENT_SOURCE_DIR} EXCLUDE "/libfuzzer/entry\\.cpp$")

if(LOCKSTEP_SANITIZERS MATCHES "fuzzer-no-link")
  add_executable(lockstep-libfuzzer EXCLUDE_FROM_ALL libfuzzer/entry.cpp)
  target_link_libraries(lockstep-libfuzzer PRIVATE lockstep_fuzz)
  target_link_options(lockstep-libfuzzer PRIVATE -fsanitize=fuzzer)
endif()
