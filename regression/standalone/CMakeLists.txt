# The project that run.py configures, with one executable for each of BACKENDS. found.json tells run.py what there is.
cmake_minimum_required(VERSION 3.25)
project(isotach_regression LANGUAGES CXX)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
add_subdirectory(${root} isotach)
include(${root}/cmake/development.cmake)
find_package(GTest CONFIG REQUIRED)
add_subdirectory(${root}/tests/support support)
# `cmake --fresh` removes the objects of this folder's own targets, but not those of a folder below.
add_subdirectory(backends)

file(CONFIGURE OUTPUT found.json CONTENT [[{
    "host": "@CMAKE_CXX_COMPILER_ID@ @CMAKE_CXX_COMPILER_VERSION@",
    "cuda": "@CMAKE_CUDA_COMPILER_ID@ @CMAKE_CUDA_COMPILER_VERSION@",
    "has_cuda": "@ISOTACH_HAS_CUDA@",
    "has_mpi": "@ISOTACH_HAS_MPI@"
}
]] @ONLY)
