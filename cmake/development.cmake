# Settings for Isotach's own tests, examples and benchmarks; none of them reaches a consumer.
# Sets ISOTACH_HAS_CUDA and defines the target isotach_development.

set(ISOTACH_ARCH native CACHE STRING "The value of -march; empty for the compiler's default")
option(ISOTACH_CUDA "Build the CUDA sources if nvcc is found" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

set(ISOTACH_HAS_CUDA FALSE)
if(ISOTACH_CUDA)
    include(CheckLanguage)
    check_language(CUDA)
    if(CMAKE_CUDA_COMPILER)
        set(ISOTACH_HAS_CUDA TRUE)
    endif()
endif()

if(ISOTACH_HAS_CUDA)
    set(chosen_architectures "${CMAKE_CUDA_ARCHITECTURES}$ENV{CUDAARCHS}")
    enable_language(CUDA)
    if(NOT chosen_architectures)
        # enable_language has asked the driver; without a GPU the answer is a message, not a number.
        if(CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^[0-9]")
            set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "CUDA architectures" FORCE)
        else()
            set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "CUDA architectures" FORCE)
        endif()
    endif()
    message(STATUS "Isotach: CUDA architectures: ${CMAKE_CUDA_ARCHITECTURES}")
else()
    message(STATUS "Isotach: building without CUDA")
endif()

set(host_flags -Wall -Wextra)
if(ISOTACH_ARCH)
    list(APPEND host_flags -march=${ISOTACH_ARCH})
endif()
list(TRANSFORM host_flags PREPEND -Xcompiler= OUTPUT_VARIABLE nvcc_flags)

add_library(isotach_development INTERFACE)
target_link_libraries(isotach_development INTERFACE isotach::isotach)
target_compile_options(isotach_development INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:${host_flags};-Wpedantic>"
    "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_flags}>")
