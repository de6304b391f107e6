# The toolchain of `./dev wheel`. conda-forge's g++ builds against glibc 2.28, as PyTorch's own wheels
# do, and Debian's libraries are linked in whole. So the results need nothing but libc.
set(LOCKSTEP_PORTABLE ON)

# The compiler must not see Debian's glibc, so it gets links to just the headers that we use.
set(headers ${CMAKE_CURRENT_LIST_DIR}/../build/portable-headers)
file(MAKE_DIRECTORY ${headers})
foreach(name CLI archive.h archive_entry.h csv.h fmt nlohmann toml++ zconf.h zlib.h)
  file(CREATE_LINK /usr/include/${name} ${headers}/${name} SYMBOLIC)
endforeach()
set(CMAKE_CXX_FLAGS_INIT "-isystem ${headers} -ffunction-sections -fdata-sections")

set(link "-static-libstdc++ -static-libgcc -pthread -Wl,--gc-sections,--exclude-libs,ALL -s")
set(CMAKE_EXE_LINKER_FLAGS_INIT ${link})
set(CMAKE_MODULE_LINKER_FLAGS_INIT ${link})
set(CMAKE_LIBRARY_ARCHITECTURE ${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu)
# Debian's static bzip2 cannot go into a shared object.
set(LIBbz2 ${CMAKE_CURRENT_LIST_DIR}/../build/wheel-tools/lib/libbz2.a)
set(TBB_DIR ${CMAKE_CURRENT_LIST_DIR}/../build/static-tbb/lib/cmake/TBB)
set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)
