# The headers that every layer uses are compiled once, by this target.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/headers.cpp CONTENT "")
add_library(lockstep_headers OBJECT ${PROJECT_BINARY_DIR}/headers.cpp)
target_link_libraries(lockstep_headers PRIVATE fmt::fmt)
lockstep_precompile(lockstep_headers)

# Compiles the sources of each folder as one, which halves the build. So two files of a folder
# cannot give the same name to a private function or constant. The exceptions are the folders with
# a file for each library, where equal names are the convention.
function(lockstep_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${LOCKSTEP_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    if(NOT group MATCHES "^(libraries|trainers|wrappers)$")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# Makes the library lockstep_NAME from the sources in and below `folder`. The build calls this from
# the bottom up, and each layer is linked to the one before it.
function(lockstep_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "EXCLUDE" "LIBRARIES")
  cmake_path(GET folder FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(layer_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${layer_EXCLUDE})
  endif()
  add_library(lockstep_${name} STATIC ${sources})
  target_link_libraries(lockstep_${name} PRIVATE ${layer_LIBRARIES})
  get_property(below GLOBAL PROPERTY lockstep_top_layer)
  if(below)
    target_link_libraries(lockstep_${name} PUBLIC ${below})
  endif()
  target_precompile_headers(lockstep_${name} REUSE_FROM lockstep_headers)
  lockstep_unite(lockstep_${name} ${sources})
  set_property(GLOBAL APPEND PROPERTY lockstep_layers lockstep_${name})
  set_property(GLOBAL PROPERTY lockstep_top_layer lockstep_${name})
endfunction()
