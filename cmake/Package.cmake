# `cpack` in the build folder makes a .deb, whose dependencies are read off the programs.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "lockstep maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Checks whether a data-parallel job will hang, crash or lose rows, and says what to change.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, openmpi-bin")
include(CPack)
