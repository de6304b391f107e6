# pip builds this, through scikit-build-core.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind 2 CONFIG REQUIRED)

add_compile_options(-Wno-shadow) # nanobind is compiled here too.
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_native PRIVATE lockstep_commands Threads::Threads)
target_compile_definitions(_native PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")

install(TARGETS _native DESTINATION lockstep COMPONENT python)
install(PROGRAMS $<TARGET_FILE:lockstep> DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
add_dependencies(_native lockstep)
