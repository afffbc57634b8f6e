# Defines isotach::isotach and isotach::reproducible. A checkout that is added to a build sets isotach_scope to GLOBAL.

if(TARGET isotach::isotach)
    return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/isotach-headers.cmake)

# They are imported, so that a consumer can export targets that link them.
add_library(isotach::isotach INTERFACE IMPORTED ${isotach_scope})
target_include_directories(isotach::isotach INTERFACE ${isotach_INCLUDE_DIR})
target_link_libraries(isotach::isotach INTERFACE isotach::requirements)
# In a checkout, Isotach's own warnings are wanted.
if(isotach_scope)
    set_target_properties(isotach::isotach PROPERTIES SYSTEM OFF)
endif()

# The same bits on every backend; see docs/guides/reproducible.md.
add_library(isotach::reproducible INTERFACE IMPORTED ${isotach_scope})
target_link_libraries(isotach::reproducible INTERFACE isotach::isotach)
target_compile_definitions(isotach::reproducible INTERFACE ISOTACH_REPRODUCIBLE)
# nvcc's flags override --use_fast_math, which a header cannot detect.
target_compile_options(isotach::reproducible INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-fmad=false;-ftz=false;-prec-div=true;-prec-sqrt=true>"
    $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-ffp-contract=off>)
# Before 12.3, g++'s vectoriser fuses a * b - c with a neighbouring d * e + f in spite of -ffp-contract=off.
# CMake does not know nvcc's host compiler, which is taken to be the project's g++ if it has one.
set(isotach_newer_gnu $<AND:$<CXX_COMPILER_ID:GNU>,$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,12.3>>)
target_compile_options(isotach::reproducible INTERFACE
    $<$<AND:$<COMPILE_LANG_AND_ID:CXX,GNU>,$<NOT:${isotach_newer_gnu}>>:-fno-tree-vectorize>
    $<$<AND:$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>,$<NOT:${isotach_newer_gnu}>>:-Xcompiler=-fno-tree-vectorize>)
