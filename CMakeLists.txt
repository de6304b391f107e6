cmake_minimum_required(VERSION 3.25)
project(lockstep VERSION 0.3.0 LANGUAGES CXX
        DESCRIPTION "Finds uneven-data failures in distributed training before launch")

include(GNUInstallDirs)
option(LOCKSTEP_PROGRAM "Build the program as well as lockstep::core" ${PROJECT_IS_TOP_LEVEL})

if(LOCKSTEP_PROGRAM)
  include(cmake/Toolchain.cmake)
  include(cmake/Libraries.cmake)
  if(LOCKSTEP_BUILT)
    # `./dev python` names a finished build, so that only the extension is compiled.
    include(${LOCKSTEP_BUILT}/layers.cmake)
    add_subdirectory(python)
    return()
  endif()
  include(cmake/Embed.cmake)
  include(cmake/Layers.cmake)
endif()

add_subdirectory(core)

if(LOCKSTEP_PROGRAM)
  add_subdirectory(sim)
  add_subdirectory(fuzz)
  add_subdirectory(reports)
  add_subdirectory(commands)
  add_subdirectory(cli)
  if(SKBUILD_PROJECT_NAME STREQUAL "torch_lockstep")
    add_subdirectory(python)
  endif()

  if(NOT LOCKSTEP_PORTABLE)  # This is what LOCKSTEP_BUILT reads.
    get_property(layers GLOBAL PROPERTY lockstep_layers)
    export(TARGETS lockstep lockstep_core ${layers} FILE layers.cmake)
  endif()

  add_custom_target(layers ALL
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake
    COMMENT "Checking that dependencies point one way")
  add_dependencies(lockstep layers)

  include(cmake/Package.cmake)
  include(CTest)
  if(BUILD_TESTING)
    add_subdirectory(tests)
  endif()
endif()
