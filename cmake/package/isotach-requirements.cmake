# Defines isotach::requirements: the dependencies and flags of the headers. These depend on the consumer's compilers
# and CMake version, so the installed package runs this file too. On failure, isotach_missing says what to install.

include(${CMAKE_CURRENT_LIST_DIR}/isotach-flags.cmake)
set(isotach_missing "")
if(TARGET isotach::requirements)
    return()
endif()

# Only the headers are needed.
find_path(ISOTACH_BOOST_INCLUDE_DIR boost/mp11.hpp
    HINTS ${Boost_INCLUDE_DIRS} ${Boost_ROOT} ${BOOST_ROOT} ENV Boost_ROOT ENV BOOST_ROOT PATH_SUFFIXES include)
# Optional: only the tuner and the profiler include it.
find_path(ISOTACH_JSON_INCLUDE_DIR nlohmann/json.hpp
    HINTS ${nlohmann_json_ROOT} ENV nlohmann_json_ROOT PATH_SUFFIXES include)
if(NOT ISOTACH_BOOST_INCLUDE_DIR)
    string(APPEND isotach_missing "Isotach needs Boost's headers: install libboost1.81-dev or set Boost_ROOT.\n")
endif()

# FindOpenMP cannot run in a project whose only language is CUDA.
if(CMAKE_CXX_COMPILER_LOADED)
    find_package(OpenMP QUIET COMPONENTS CXX)
    if(NOT OpenMP_CXX_FOUND)
        string(APPEND isotach_missing "Isotach needs OpenMP: for clang++, install the matching libomp-dev.\n")
    endif()
endif()
if(isotach_missing)
    return()
endif()

add_library(isotach::requirements INTERFACE IMPORTED)
target_include_directories(isotach::requirements INTERFACE ${ISOTACH_BOOST_INCLUDE_DIR})
if(ISOTACH_JSON_INCLUDE_DIR)
    target_include_directories(isotach::requirements INTERFACE ${ISOTACH_JSON_INCLUDE_DIR})
endif()
isotach_flags(isotach_standard standard)
isotach_flags(isotach_openmp openmp)
isotach_flags(isotach_nvcc nvcc)
isotach_flags(isotach_nvcc_openmp openmp -Xcompiler=)
isotach_flags(isotach_clang clang)
target_compile_options(isotach::requirements INTERFACE
    "$<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:${isotach_clang}>"
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:${isotach_nvcc};${isotach_nvcc_openmp}>")

if(CMAKE_VERSION VERSION_LESS 3.25.2)  # The first release that knows nvcc's flag for C++20.
    target_compile_options(isotach::requirements INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:${isotach_standard}>")
else()
    target_compile_features(isotach::requirements INTERFACE cuda_std_20)
endif()

if(CMAKE_CXX_COMPILER_LOADED)
    target_compile_features(isotach::requirements INTERFACE cxx_std_20)
    target_link_libraries(isotach::requirements INTERFACE OpenMP::OpenMP_CXX)
else()
    target_compile_options(isotach::requirements INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${isotach_standard};${isotach_openmp}>")
    target_link_options(isotach::requirements INTERFACE "$<HOST_LINK:${isotach_openmp}>")
endif()
