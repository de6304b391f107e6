# Fails the build if a file includes from a folder above its own: cmake -DROOT=... -P this file.
cmake_minimum_required(VERSION 3.25)
set(layers
  core
  sim/support sim/engine sim/parallel sim/datasets sim/scenario sim/verdict sim/layout
  sim/strategies sim/strategies/loaders sim/check sim/promises sim/ledger sim/actors sim/simulate
  sim/ring sim/sweep sim/advise sim/pictures sim/observed sim/reproduce sim/gate
  fuzz/generators fuzz/mutants fuzz/oracles fuzz/subjects fuzz/libfuzzer fuzz
  reports/wording reports reports/html reports/formats reports/figures reports/verbs
  cli cli/verbs cli/mpi python/native)

file(GLOB_RECURSE files RELATIVE ${ROOT}
     ${ROOT}/core/*pp ${ROOT}/sim/*pp ${ROOT}/fuzz/*pp ${ROOT}/reports/*pp ${ROOT}/cli/*pp ${ROOT}/python/*pp)
foreach(file IN LISTS files)
  cmake_path(GET file PARENT_PATH folder)
  string(REGEX REPLACE "^core/.*" core folder ${folder})
  list(FIND layers ${folder} height)
  if(height EQUAL -1)
    message(SEND_ERROR "${file}: give ${folder} its place in cmake/CheckLayers.cmake")
    continue()
  endif()
  math(EXPR count "${height} + 1")
  list(SUBLIST layers 0 ${count} allowed)
  file(STRINGS ${ROOT}/${file} includes REGEX "^#include")
  foreach(include IN LISTS includes)
    if(include MATCHES "\"([^\"]*)/" AND NOT CMAKE_MATCH_1 IN_LIST allowed)
      message(SEND_ERROR "${file}: ${folder} must not depend on ${CMAKE_MATCH_1}: ${include}")
    elseif(folder STREQUAL "core" AND NOT include MATCHES "<([a-z_]+|lockstep/.*)>")
      message(SEND_ERROR "${file}: core keeps to the standard library: ${include}")
    endif()
  endforeach()
endforeach()
