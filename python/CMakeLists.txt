# pip builds this, through scikit-build-core.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind 2 CONFIG REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_compile_options(nanobind-static PRIVATE -Wno-shadow)
target_link_libraries(_native PRIVATE lockstep_commands Threads::Threads)
target_compile_definitions(_native PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")

install(TARGETS _native DESTINATION lockstep COMPONENT python)
install(TARGETS lockstep DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
