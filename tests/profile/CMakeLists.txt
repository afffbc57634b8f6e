isotach_add_suite(profile
    EVERYWHERE profiler_test.cpp
    HOST host_test.cpp device_timer_test.cpp
    CUDA cuda_test.cu)

# These tests look at the profiler and not at the kernels, and most of their time is compile time.
target_compile_options(profile_host PRIVATE -Og)
# For NVTX, which needs no GPU.
target_include_directories(profile_host SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_link_libraries(profile_host PRIVATE ${CMAKE_DL_LIBS})
if(ISOTACH_HAS_CUDA)
    target_compile_options(profile_cuda PRIVATE -Xcompiler=-O0)
    target_link_libraries(profile_cuda PRIVATE ${CMAKE_DL_LIBS})
endif()
