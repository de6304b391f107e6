find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(TBB REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lockstep_sim STATIC ${sources})
lockstep_precompile(lockstep_sim)
target_include_directories(lockstep_sim PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(lockstep_sim
  PUBLIC lockstep::core fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus TBB::tbb
          LibArchive::LibArchive ZLIB::ZLIB)

file(GLOB catalogue CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/catalogue/*.toml)
lockstep_embed(lockstep_sim catalogue_files sim/gate/catalogue.hpp ${catalogue})
