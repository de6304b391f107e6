# Compiler settings for a build of the whole project. A project that embeds core keeps its own.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# The Python extension links the same libraries. Hidden symbols keep calls among them direct.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

find_program(CCACHE ccache)
if(CCACHE)
  # With relative paths, the wheel and a clone elsewhere find what was compiled here. Without the
  # sloppiness, ccache passes over whatever uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_DEPEND=1
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()

# Fused multiply-add would let results differ between compilers.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-restrict) # False alarms in g++ 12.
elseif(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp") # A cached header has another time.
endif()

# Parsing these is a third of the build. `./dev lint` goes without, and so finds a missing include.
function(lockstep_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <filesystem> <functional> <map> <memory> <numeric> <optional> <set> <span>
    <string> <variant> <vector> <fmt/format.h> <fmt/ranges.h> ${ARGN})
endfunction()

option(LOCKSTEP_UNITY "Compile the sources of each folder as one" ON)

set(LOCKSTEP_SANITIZERS "" CACHE STRING "What to pass to -fsanitize=")
if(LOCKSTEP_SANITIZERS)
  add_compile_options(-fsanitize=${LOCKSTEP_SANITIZERS} -fno-sanitize-recover=all
                      -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${LOCKSTEP_SANITIZERS})
endif()
