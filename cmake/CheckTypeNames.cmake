# Fails the build if two headers define types of one name: cmake -DROOT=... -P this file.
# No compiler sees that, and the linker would silently give one type the other's inline functions.
cmake_minimum_required(VERSION 3.25)

file(GLOB_RECURSE headers RELATIVE ${ROOT}
     ${ROOT}/core/*.hpp ${ROOT}/sim/*.hpp ${ROOT}/fuzz/*.hpp ${ROOT}/reports/*.hpp ${ROOT}/cli/*.hpp)
foreach(header IN LISTS headers)
  file(STRINGS ${ROOT}/${header} lines REGEX "^(namespace|struct|class|enum class) .*{")
  foreach(line IN LISTS lines)
    if(line MATCHES "^namespace (lockstep[a-z:]*)")
      set(space ${CMAKE_MATCH_1})
    elseif(line MATCHES "^(struct|class|enum class) ([A-Za-z]+)")
      string(REPLACE "::" "." name ${space}::${CMAKE_MATCH_2})
      if(DEFINED home_of_${name})
        message(SEND_ERROR "${name} is defined in both ${home_of_${name}} and ${header}")
      endif()
      set(home_of_${name} ${header})
    endif()
  endforeach()
endforeach()
