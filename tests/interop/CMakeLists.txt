# Views of other libraries' arrays. CCCL comes with the CUDA toolkit, and needs neither nvcc nor a GPU.

find_path(ISOTACH_CCCL_INCLUDE_DIR cuda/mdspan
    HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} /usr/local/cuda/include PATH_SUFFIXES cccl)
# The package file of Debian's Kokkos would bring in MPI and change the compiler's flags.
find_path(ISOTACH_KOKKOS_INCLUDE_DIR Kokkos_Core.hpp PATH_SUFFIXES trilinos)
find_library(ISOTACH_KOKKOS_LIBRARY NAMES trilinos_kokkoscore kokkoscore)

set(sources "")
set(folders "")
set(libraries "")
if(ISOTACH_CCCL_INCLUDE_DIR)
    list(APPEND sources mdspan_test.cpp)
    list(APPEND folders ${ISOTACH_CCCL_INCLUDE_DIR})
else()
    skip_test(adapted_mdspan)
endif()
if(ISOTACH_KOKKOS_INCLUDE_DIR AND ISOTACH_KOKKOS_LIBRARY)
    list(APPEND sources kokkos_test.cpp)
    list(APPEND folders ${ISOTACH_KOKKOS_INCLUDE_DIR})
    set(libraries ${ISOTACH_KOKKOS_LIBRARY})
else()
    skip_test(adapted_kokkos)
endif()

if(sources)
    isotach_add_suite(adapted HOST ${sources})
    target_include_directories(adapted_host SYSTEM PRIVATE ${folders})
    target_link_libraries(adapted_host PRIVATE ${libraries})
    target_compile_options(adapted_host PRIVATE -O0)
endif()

if(ISOTACH_CCCL_INCLUDE_DIR AND libraries)
    list(TRANSFORM folders PREPEND -isystem)
    add_misuses(adapted_misuse ${folders})
else()
    skip_test(adapted_misuse)
endif()
