# Object libraries, so that the replacement of operator new is always linked.

add_library(test_support OBJECT allocations.cpp box.cpp elements.cpp foreign.cpp refusal.cpp)
target_include_directories(test_support PUBLIC ..)
target_link_libraries(test_support PUBLIC isotach_development GTest::gtest)
# The library's internal assertions stay on in every build type.
target_compile_options(test_support PUBLIC -UNDEBUG)
target_link_options(test_support INTERFACE $<HOST_LINK:LINKER:--wrap=mmap>)
set_target_properties(test_support PROPERTIES UNITY_BUILD ON)

add_library(test_support_host OBJECT host.cpp)
target_link_libraries(test_support_host PUBLIC test_support)

if(ISOTACH_HAS_CUDA)
    add_library(test_support_cuda OBJECT cuda.cu)
    target_link_libraries(test_support_cuda PUBLIC test_support)
    target_link_options(test_support_cuda INTERFACE $<HOST_LINK:LINKER:--wrap=cudaMalloc>)
endif()
