# A user's project. It sets no standard, flag or include path: isotach::isotach must bring them all.

cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES NONE)
if(use_CXX)
    enable_language(CXX)
    list(APPEND extensions cpp)
endif()
if(use_CUDA)
    enable_language(CUDA)
    list(APPEND extensions cu)
endif()
enable_testing()

if(method STREQUAL "find_package")
    find_package(isotach 0.1 REQUIRED)
    find_package(isotach REQUIRED)  # As when a dependency of the project uses Isotach too.
elseif(method STREQUAL "add_subdirectory")
    add_subdirectory(${checkout} isotach)
else()
    include(FetchContent)
    FetchContent_Declare(isotach SOURCE_DIR ${checkout})
    FetchContent_MakeAvailable(isotach)
endif()

if(TARGET isotach_development OR CMAKE_BUILD_TYPE)
    message(FATAL_ERROR "Isotach's development settings reached its consumer")
endif()

foreach(extension IN LISTS extensions)
    add_executable(main_${extension} main.${extension})
    target_link_libraries(main_${extension} PRIVATE isotach::isotach)
    add_test(NAME main_${extension} COMMAND main_${extension})
endforeach()
