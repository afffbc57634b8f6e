find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# What all examples share: the choice of a backend.
add_library(example_backend STATIC common/backend.cpp)
target_include_directories(example_backend PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(example_backend PUBLIC isotach_development isotach::reproducible)
set_target_properties(example_backend PROPERTIES POSITION_INDEPENDENT_CODE ON)

# What those that are programs add: the command line and raw files.
add_library(example_common STATIC common/command_line.cpp common/raw_file.cpp)
target_link_libraries(example_common PUBLIC example_backend CLI11::CLI11 nlohmann_json::nlohmann_json)

# What those that run on many ranks add. Without MPI they run on one.
add_library(example_ranks STATIC common/ranks.cpp)
target_link_libraries(example_ranks PUBLIC example_common)
if(ISOTACH_HAS_MPI)
    target_link_libraries(example_ranks PUBLIC isotach::mpi)
    target_compile_definitions(example_ranks PUBLIC EXAMPLES_HAVE_MPI)
endif()

# A source that chooses a backend offers cuda if nvcc compiles it.
set(choosing common/backend.cpp common/ranks.cpp)
foreach(name IN ITEMS column_physics density_current globe large_eddy mesh_shallow_water microphysics shallow_water)
    add_executable(${name} ${name}/main.cpp ${name}/simulate.cpp)
    target_link_libraries(${name} PRIVATE example_common)
    set_target_properties(${name} PROPERTIES CUDA_RUNTIME_LIBRARY Static)
    list(APPEND choosing ${name}/simulate.cpp)
    # The command lines are slow to optimise, and take no time to run.
    set_source_files_properties(${name}/main.cpp common/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
endforeach()
foreach(name IN ITEMS density_current globe large_eddy mesh_shallow_water shallow_water)
    target_link_libraries(${name} PRIVATE example_ranks)
endforeach()
if(ISOTACH_HAS_MPI AND ISOTACH_HAS_METIS)
    target_link_libraries(mesh_shallow_water PRIVATE isotach_metis)
    target_compile_definitions(mesh_shallow_water PRIVATE EXAMPLES_HAVE_METIS)
endif()
target_sources(mesh_shallow_water
    PRIVATE mesh_shallow_water/mesh.cpp mesh_shallow_water/triangulation.cpp mesh_shallow_water/williamson.cpp)
target_sources(globe PRIVATE globe/sphere.cpp)
target_sources(large_eddy PRIVATE microphysics/columns.cpp)
target_sources(microphysics PRIVATE microphysics/columns.cpp microphysics/reference.cpp)

# The models that a Python driver imports.
if(nanobind_FOUND)
    foreach(name IN ITEMS assimilation mesh_operators transport)
        nanobind_add_module(${name} NOMINSIZE NB_SUPPRESS_WARNINGS ${name}/simulate.cpp)
        target_link_libraries(${name} PRIVATE example_backend)
        # nanobind hides the symbols of C++ sources only. Each module has a CUDA runtime of its own, so two that are
        # loaded together must not share Isotach's state.
        set_target_properties(${name} example_backend PROPERTIES
            CUDA_RUNTIME_LIBRARY Static CUDA_VISIBILITY_PRESET hidden)
        list(APPEND choosing ${name}/simulate.cpp)
    endforeach()
    target_sources(transport PRIVATE transport/grid.cpp)
    # A run makes three calls at most, so nanobind's own library is built the quickest way.
    set_target_properties(nanobind-static PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_compile_options(nanobind-static PRIVATE -O0)
endif()

if(ISOTACH_HAS_CUDA)
    set_source_files_properties(${choosing} PROPERTIES LANGUAGE CUDA)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/fortran.cmake)
if(ISOTACH_HAS_FORTRAN)
    isotach_add_fortran_module(dynamics fortran_model/dynamics.cpp)
    target_link_libraries(dynamics PRIVATE isotach_development isotach::reproducible)
    add_executable(fortran_model fortran_model/loops.f90 fortran_model/model.f90 fortran_model/main.f90)
    target_link_libraries(fortran_model PRIVATE dynamics)
    # The loops round as isotach::reproducible does.
    target_compile_options(fortran_model PRIVATE $<$<Fortran_COMPILER_ID:GNU,LLVMFlang>:-ffp-contract=off>)
endif()
