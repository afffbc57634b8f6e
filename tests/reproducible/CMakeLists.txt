isotach_add_suite(reproducible
    EVERYWHERE functions_test.cpp arithmetic_test.cpp
    HOST accuracy_test.cpp)

target_link_libraries(reproducible_host PRIVATE isotach::reproducible)
# The parts of -O2 with which g++ contracts, so that the tests fail without the mode's flags.
target_compile_options(reproducible_host PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-fexpensive-optimizations;-ftree-vectorize>")
if(ISOTACH_HAS_CUDA)
    target_link_libraries(reproducible_cuda PRIVATE isotach::reproducible)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_sources(reproducible_host PRIVATE baseline_test.cpp)
    set_source_files_properties(baseline_test.cpp PROPERTIES COMPILE_OPTIONS -march=x86-64)
endif()

