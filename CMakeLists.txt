cmake_minimum_required(VERSION 3.25)
project(isotach VERSION 0.1.0 DESCRIPTION "Stencils for CPUs and GPUs" LANGUAGES NONE)
# A parent project chooses its own languages: enabling C++ from here would break one that has only CUDA.
if(PROJECT_IS_TOP_LEVEL)
    enable_language(CXX)
endif()

include(GNUInstallDirs)
include(cmake/isotach-requirements.cmake)
if(isotach_missing)
    message(FATAL_ERROR "${isotach_missing}")
endif()

add_library(isotach INTERFACE)
add_library(isotach::isotach ALIAS isotach)
target_include_directories(isotach INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(isotach INTERFACE isotach::requirements)

# The same bits on every backend; see docs/reproducible.md.
add_library(isotach_reproducible INTERFACE)
add_library(isotach::reproducible ALIAS isotach_reproducible)
set_target_properties(isotach_reproducible PROPERTIES EXPORT_NAME reproducible)
target_link_libraries(isotach_reproducible INTERFACE isotach)
target_compile_definitions(isotach_reproducible INTERFACE ISOTACH_REPRODUCIBLE)
# nvcc's flags override --use_fast_math, which a header cannot detect.
target_compile_options(isotach_reproducible INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-fmad=false;-ftz=false;-prec-div=true;-prec-sqrt=true>"
    $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-ffp-contract=off>)
# Before 12.3, g++'s vectoriser fuses a * b - c with a neighbouring d * e + f in spite of -ffp-contract=off.
# CMake does not know nvcc's host compiler, which is taken to be the project's g++ if it has one.
set(newer_gnu $<AND:$<CXX_COMPILER_ID:GNU>,$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,12.3>>)
target_compile_options(isotach_reproducible INTERFACE
    $<$<AND:$<COMPILE_LANG_AND_ID:CXX,GNU>,$<NOT:${newer_gnu}>>:-fno-tree-vectorize>
    $<$<AND:$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>,$<NOT:${newer_gnu}>>:-Xcompiler=-fno-tree-vectorize>)

option(ISOTACH_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})
if(ISOTACH_INSTALL)
    include(cmake/install.cmake)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()

option(BUILD_TESTING "Build the tests" ON)
option(ISOTACH_EXAMPLES "Build the examples" ${BUILD_TESTING})
option(ISOTACH_PERFTESTS "Build the benchmarks" OFF)
if(BUILD_TESTING OR ISOTACH_EXAMPLES OR ISOTACH_PERFTESTS)
    include(cmake/development.cmake)
endif()

if(BUILD_TESTING)
    enable_testing()
    include(cmake/testing.cmake)
    include(cmake/headers.cmake)
    add_subdirectory(tests)
    add_subdirectory(regression)
endif()
if(ISOTACH_EXAMPLES)
    add_subdirectory(examples)
endif()
if(ISOTACH_PERFTESTS)
    add_subdirectory(perftests)
endif()
