# Fails the build if a file includes from a later layer than its own: cmake -DROOT=... -P this file.
cmake_minimum_required(VERSION 3.25)
set(layers
  core sim/base sim/model/datasets sim/model/scenario sim/model/layout sim/model/loops
  sim/model/loaders sim/model/findings sim/check sim/simulate sim/ring sim/referee sim/explain
  sim/explore fuzz reports commands cli python)
list(JOIN layers "|" any_layer)

set(allowed "")
foreach(layer IN LISTS layers)
  list(APPEND allowed ${layer})
  file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${layer}/*pp)
  foreach(file IN LISTS files)
    file(STRINGS ${ROOT}/${file} includes REGEX "^#include")
    foreach(include IN LISTS includes)
      if(layer STREQUAL "core" AND NOT include MATCHES "<([a-z_]+|lockstep/.*)>")
        message(SEND_ERROR "${file}: core keeps to the standard library: ${include}")
      elseif(include MATCHES "\"(${any_layer})?" AND NOT CMAKE_MATCH_1 IN_LIST allowed)
        message(SEND_ERROR "${file}: ${layer} may use only the layers before it: ${include}")
      endif()
    endforeach()
  endforeach()
endforeach()
