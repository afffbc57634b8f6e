# The executables perftests_cpu and perftests_gpu. run.py runs them, and the other suites' programs.

option(ISOTACH_PEERS "Benchmark GridTools too" OFF)
find_package(benchmark REQUIRED)

# Google Benchmark may be a shared library. A copy beside the executables lets them run on another machine.
list(APPEND CMAKE_BUILD_RPATH $ORIGIN)

# Each of openmp/, cuda/, library/ and peers/ has one source per kernel.
set(ISOTACH_PERFTESTS_KERNELS "" CACHE STRING "The kernels to build benchmarks of; empty for all")
set(kernels copy diffusion weno four_steps advection dot nabla)
if(ISOTACH_PERFTESTS_KERNELS)
    set(kernels ${ISOTACH_PERFTESTS_KERNELS})
endif()
set(devices cpu)
if(ISOTACH_HAS_CUDA)
    list(APPEND devices gpu)
endif()

add_library(perftests_settings INTERFACE)
target_include_directories(perftests_settings INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(perftests_settings INTERFACE isotach_development)

add_library(perftests_main OBJECT harness/allocations.cpp harness/host.cpp harness/main.cpp)
target_link_libraries(perftests_main PUBLIC perftests_settings benchmark::benchmark)
# harness/allocations.hpp counts the calls of wrapped functions.
target_link_options(perftests_main INTERFACE LINKER:--wrap=aligned_alloc,--wrap=posix_memalign,--wrap=mmap)

list(TRANSFORM kernels REPLACE ".+" "openmp/\\0.cpp" OUTPUT_VARIABLE twins)
add_executable(perftests_cpu harness/target_cpu.cpp openmp/add.cpp ${twins})
target_link_libraries(perftests_cpu PRIVATE perftests_main)

if(ISOTACH_HAS_CUDA)
    list(TRANSFORM kernels REPLACE ".+" "cuda/\\0.cu" OUTPUT_VARIABLE twins)
    add_executable(perftests_gpu harness/allocations_gpu.cu harness/target_gpu.cu cuda/add.cu ${twins})
    target_link_libraries(perftests_gpu PRIVATE perftests_main)
    target_link_options(perftests_gpu PRIVATE
        LINKER:--wrap=cudaMalloc,--wrap=cudaMallocAsync,--wrap=cudaMallocFromPoolAsync)
    set_target_properties(perftests_gpu PROPERTIES CUDA_RUNTIME_LIBRARY Static)
    add_subdirectory(graph)
endif()

# Adds FOLDER/KERNEL.cpp to a device's executable as perftests_FOLDER_DEVICE. nvcc gets it through a one-line source.
function(add_implementations folder device)
    set(sources "")
    foreach(kernel IN LISTS ARGN)
        if(device STREQUAL gpu)
            set(source ${CMAKE_CURRENT_BINARY_DIR}/${folder}_${kernel}.cu)
            file(CONFIGURE OUTPUT ${source} CONTENT "#include \"${folder}/${kernel}.cpp\"\n")
        else()
            set(source ${PROJECT_SOURCE_DIR}/perftests/${folder}/${kernel}.cpp)
        endif()
        list(APPEND sources ${source})
    endforeach()
    add_library(perftests_${folder}_${device} OBJECT ${sources})
    target_link_libraries(perftests_${folder}_${device} PRIVATE perftests_settings)
    target_link_libraries(perftests_${device} PRIVATE perftests_${folder}_${device})
endfunction()

foreach(device IN LISTS devices)
    add_implementations(library ${device} ${kernels})
endforeach()

# Their scripts build these with and without the reproducible mode. This target gives the linter their flags.
add_library(perftests_maths OBJECT EXCLUDE_FROM_ALL accuracy/worst.cpp maths/speed.cpp)
target_link_libraries(perftests_maths PRIVATE perftests_settings isotach::reproducible)

# add_small_suite(SUITE SOURCES files... [LINK targets...]) adds perftests_SUITE_DEVICE for each device.
function(add_small_suite suite)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;LINK")
    foreach(source IN LISTS given_SOURCES)
        list(APPEND for_cpu ${suite}/${source})
        list(APPEND for_gpu ${CMAKE_CURRENT_BINARY_DIR}/${suite}_${source}.cu)
        file(CONFIGURE OUTPUT ${suite}_${source}.cu CONTENT "#include \"${suite}/${source}\"\n")
    endforeach()
    add_executable(perftests_${suite}_cpu ${for_cpu})
    if(ISOTACH_HAS_CUDA)
        add_executable(perftests_${suite}_gpu ${for_gpu})
    endif()
    foreach(device IN LISTS devices)
        target_include_directories(perftests_${suite}_${device} PRIVATE ${PROJECT_SOURCE_DIR}/examples)
        target_link_libraries(perftests_${suite}_${device} PRIVATE perftests_settings benchmark::benchmark ${given_LINK})
    endforeach()
endfunction()

add_small_suite(columns SOURCES checks.cpp LINK isotach::reproducible)
add_small_suite(derivatives SOURCES cloud.cpp grids.cpp main.cpp nabla.cpp)
foreach(device IN LISTS devices)
    target_sources(perftests_derivatives_${device} PRIVATE ${PROJECT_SOURCE_DIR}/examples/microphysics/columns.cpp)
endforeach()
add_small_suite(passes SOURCES gains.cpp)
add_small_suite(solvers SOURCES cycle.cpp exchange.cpp main.cpp transfers.cpp)

add_subdirectory(dynamics)
add_subdirectory(fortran)
add_subdirectory(physics)
add_subdirectory(profile)
if(ISOTACH_HAS_MPI)
    add_subdirectory(ranks)
endif()
# compile_time.py and plans/sweep.py build these. This target gives the linter their flags.
add_library(perftests_scripted OBJECT EXCLUDE_FROM_ALL plans/main.cpp stages/check.cpp stages/program.cpp)
target_link_libraries(perftests_scripted PRIVATE perftests_settings)

set(gridtools_include "")
if(ISOTACH_PEERS)
    add_subdirectory(peers)
endif()

set(compilers "")
foreach(language IN ITEMS CXX CUDA)
    if(CMAKE_${language}_COMPILER_ID)
        list(APPEND compilers
            "\"${language}\": {\"id\": \"${CMAKE_${language}_COMPILER_ID}\", \"version\": \"${CMAKE_${language}_COMPILER_VERSION}\"}")
    endif()
endforeach()
list(JOIN compilers ", " compilers)
file(GENERATE OUTPUT toolchain.json CONTENT "{
    \"compilers\": {${compilers}},
    \"cxx\": \"${CMAKE_CXX_COMPILER}\",
    \"nvcc\": \"$<$<BOOL:${ISOTACH_HAS_CUDA}>:${CMAKE_CUDA_COMPILER}>\",
    \"arch\": \"${ISOTACH_ARCH}\",
    \"cuda_architectures\": \"${CMAKE_CUDA_ARCHITECTURES}\",
    \"isotach\": \"${PROJECT_SOURCE_DIR}/include;${ISOTACH_BOOST_INCLUDE_DIR}\",
    \"gridtools\": \"${gridtools_include}\"
}
")
