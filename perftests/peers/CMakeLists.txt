# GridTools, from the Python package gridtools-cpp or from GridTools_ROOT. Only its headers are used.

file(GLOB packaged ${PROJECT_SOURCE_DIR}/.venv/lib/python*/site-packages/gridtools_cpp/data)
find_path(ISOTACH_GRIDTOOLS_PREFIX include/gridtools/stencil/cartesian.hpp
    HINTS ${GridTools_ROOT} ENV GridTools_ROOT ${packaged})
if(NOT ISOTACH_GRIDTOOLS_PREFIX)
    message(WARNING "GridTools was not found, so the benchmarks have no peer: pip install gridtools-cpp into .venv")
    return()
endif()

# The version file sets PACKAGE_VERSION. The package file itself would probe for MPI, HIP and Fortran.
include(${ISOTACH_GRIDTOOLS_PREFIX}/lib/cmake/GridTools/GridToolsConfigVersion.cmake)
message(STATUS "Isotach: benchmark peer GridTools ${PACKAGE_VERSION}")
set(gridtools_include ${ISOTACH_GRIDTOOLS_PREFIX}/include PARENT_SCOPE)
target_compile_definitions(perftests_main PRIVATE PERFTESTS_GRIDTOOLS_VERSION="${PACKAGE_VERSION}")

foreach(device IN LISTS devices)
    add_implementations(peers ${device} ${kernels})
    target_include_directories(perftests_peers_${device} SYSTEM PRIVATE ${ISOTACH_GRIDTOOLS_PREFIX}/include)
    # With assertions, GridTools waits for the GPU after every launch.
    target_compile_definitions(perftests_peers_${device} PRIVATE NDEBUG)
endforeach()
# Otherwise g++ leaves the fused diffusion unvectorised on AVX2, and five times slower. No value changes.
target_compile_options(perftests_peers_cpu PRIVATE -fno-trapping-math)
if(ISOTACH_HAS_CUDA)
    # GridTools probes each stage's `apply` with an argument that it never passes, which nvcc reports as unused code.
    target_compile_options(perftests_peers_gpu PRIVATE -diag-suppress=177)
endif()
