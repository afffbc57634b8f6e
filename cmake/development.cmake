# Settings for Isotach's own tests, examples and benchmarks; none of them reaches a consumer.
# Sets ISOTACH_HAS_CUDA, ISOTACH_HAS_GPU, ISOTACH_HAS_MPI, ISOTACH_HAS_METIS and nanobind_FOUND, and defines
# isotach_development, isotach_metis and isotach_python_headers.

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

set(ISOTACH_HAS_GPU FALSE)
if(ISOTACH_HAS_CUDA)
    set(chosen_architectures "${CMAKE_CUDA_ARCHITECTURES}$ENV{CUDAARCHS}")
    enable_language(CUDA)
    # enable_language has asked the driver; without a GPU the answer is a message, not a number.
    if(CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^[0-9]")
        set(ISOTACH_HAS_GPU TRUE)
    endif()
    if(NOT chosen_architectures)
        if(ISOTACH_HAS_GPU)
            set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "CUDA architectures" FORCE)
        else()
            set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "CUDA architectures" FORCE)
        endif()
    endif()
    message(STATUS "Isotach: CUDA architectures: ${CMAKE_CUDA_ARCHITECTURES}")
else()
    message(STATUS "Isotach: building without CUDA")
endif()

set(ISOTACH_HAS_MPI FALSE)
if(TARGET isotach::mpi)
    set(ISOTACH_HAS_MPI TRUE)
else()
    message(STATUS "Isotach: building without MPI")
endif()

if(NOT TARGET isotach::netcdf)
    message(STATUS "Isotach: building without NetCDF")
endif()

set(ISOTACH_HAS_METIS FALSE)
find_path(ISOTACH_METIS_INCLUDE_DIR metis.h)
find_library(ISOTACH_METIS_LIBRARY metis)
if(ISOTACH_METIS_INCLUDE_DIR AND ISOTACH_METIS_LIBRARY)
    set(ISOTACH_HAS_METIS TRUE)
    add_library(isotach_metis INTERFACE)
    target_include_directories(isotach_metis SYSTEM INTERFACE ${ISOTACH_METIS_INCLUDE_DIR})
    target_link_libraries(isotach_metis INTERFACE ${ISOTACH_METIS_LIBRARY})
endif()

# The Python of .venv, unless another is chosen.
if(NOT Python_EXECUTABLE AND EXISTS ${PROJECT_SOURCE_DIR}/.venv/bin/python)
    set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/.venv/bin/python)
endif()
find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
    find_package(nanobind CONFIG QUIET HINTS ${Python_SITELIB}/nanobind/cmake)
endif()
if(nanobind_FOUND)
    add_library(isotach_python_headers INTERFACE)
    target_include_directories(isotach_python_headers SYSTEM INTERFACE ${NB_DIR}/include ${Python_INCLUDE_DIRS})
    target_compile_options(isotach_python_headers INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fvisibility=hidden>)  # As in any module.
else()
    message(STATUS "Isotach: building without nanobind")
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
