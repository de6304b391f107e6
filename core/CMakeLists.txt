add_library(lockstep_core STATIC src/exact.cpp src/exact_stream.cpp src/mix.cpp
                                 src/reference.cpp src/resume.cpp src/ring.cpp)
add_library(lockstep::core ALIAS lockstep_core)
set_target_properties(lockstep_core PROPERTIES EXPORT_NAME core POSITION_INDEPENDENT_CODE ON)
target_compile_features(lockstep_core PUBLIC cxx_std_20)
target_include_directories(lockstep_core PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lockstep)
write_basic_package_version_file(lockstepConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS lockstep_core EXPORT lockstep)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT lockstep NAMESPACE lockstep:: FILE lockstepConfig.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lockstepConfigVersion.cmake DESTINATION ${package_dir})
