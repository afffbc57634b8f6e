add_subdirectory(support)

# These suites are mostly compile time. regression/ runs the code that full optimisation makes.
foreach(flags IN ITEMS CMAKE_CXX_FLAGS_RELEASE CMAKE_CUDA_FLAGS_RELEASE)
    string(REPLACE -O3 -O1 ${flags} "${${flags}}")
endforeach()

isotach_add_suite(unit HOST
    support/elements_test.cpp
    core/box_test.cpp
    core/domain_test.cpp
    core/maths_test.cpp
    sid/composite_test.cpp
    storage/view_test.cpp
    language/reach_test.cpp
    plan/fusion_plan_test.cpp
    plan/schedule_test.cpp
    plan/plane_plan_test.cpp
    dispatch/overlap_test.cpp
    backend/block_loop_test.cpp
    backend/caches_test.cpp
    backend/column_copy_test.cpp
    backend/grid_test.cpp
    backend/segment_layout_test.cpp
    backend/pacing_test.cpp
    backend/launch_plan_test.cpp
    backend/user_backend_test.cpp)
# For NVIDIA's occupancy calculator, which needs no GPU.
target_include_directories(unit_host SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})

isotach_add_suite(language EVERYWHERE
    language/arithmetic_test.cpp
    language/integer_test.cpp
    language/maths_test.cpp
    language/narrowing_test.cpp
    language/precision_test.cpp
    language/program_test.cpp
    CUDA language/division_test.cu)

isotach_add_suite(vertical EVERYWHERE
    language/piecewise_test.cpp
    language/region_test.cpp
    language/staggered_test.cpp
    language/scan_test.cpp
    language/bounded_test.cpp
    dispatch/own_domain_test.cpp
    dispatch/short_block_test.cpp
    dispatch/named_test.cpp)

isotach_add_suite(models EVERYWHERE
    language/bundle_test.cpp
    language/blocks_test.cpp
    language/recurrence_test.cpp
    language/lookup_test.cpp)

isotach_add_suite(whole_models EVERYWHERE language/scaled_test.cpp panels/panels_test.cpp)

isotach_add_suite(solver EVERYWHERE solver/solver_test.cpp)

isotach_add_suite(large_bundle EVERYWHERE language/large_bundle_test.cpp)

isotach_add_suite(plan EVERYWHERE
    plan/window_test.cpp
    plan/hints_test.cpp
    plan/passes_test.cpp
    plan/scheme_test.cpp
    explain/explain_test.cpp)

isotach_add_suite(dynamics EVERYWHERE
    plan/three_axes_test.cpp
    plan/planes_test.cpp
    plan/column_block_test.cpp)

isotach_add_suite(reduction EVERYWHERE
    dispatch/reduce_test.cpp
    dispatch/exact_sum_test.cpp
    dispatch/write_and_reduce_test.cpp
    dispatch/prefix_test.cpp
    io/looking_test.cpp)

isotach_add_suite(derivative EVERYWHERE
    derivative/rules_test.cpp
    derivative/adjoint_test.cpp
    derivative/mesh_test.cpp
    derivative/table_test.cpp
    derivative/steps_test.cpp
    HOST derivative/weights_test.cpp)

isotach_add_suite(checked EVERYWHERE
    backend/checked_test.cpp
    backend/checked_column_test.cpp
    backend/probe_test.cpp
    select/with_backend_test.cpp)

isotach_add_suite(mesh
    EVERYWHERE
    mesh/neighbours_test.cpp
    mesh/ranges_test.cpp
    mesh/vertical_test.cpp
    mesh/table_test.cpp
    mesh/slots_test.cpp
    mesh/blocks_test.cpp
    HOST mesh/renumber_test.cpp)

isotach_add_suite(runtime
    EVERYWHERE
    sid/user_sid_test.cpp
    language/column_test.cpp
    storage/adaptor_test.cpp
    storage/field_test.cpp
    storage/pool_test.cpp
    dispatch/copy_test.cpp
    dispatch/empty_test.cpp
    dispatch/in_place_test.cpp
    dispatch/refusal_test.cpp
    boundary/computed_test.cpp
    boundary/conditions_test.cpp
    boundary/periodic_test.cpp
    backend/dimension_test.cpp
    backend/layout_test.cpp
    backend/size_test.cpp
    HOST backend/openmp_test.cpp backend/process_test.cpp
    CUDA backend/cuda_test.cu backend/cuda_launch_test.cu backend/cuda_failure_test.cu)
if(ISOTACH_HAS_CUDA)
    set_tests_properties(runtime_cuda PROPERTIES RUN_SERIAL ON)  # It fills the GPU's memory.
endif()
# Its largest domains run three times as long at -O1.
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
    target_compile_options(runtime_host PRIVATE -O3)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # Unoptimised, so that the linker has the most functions to merge.
    isotach_add_test(instruction_sets_host host backend/baseline_set_test.cpp backend/native_set_test.cpp)
    target_compile_options(instruction_sets_host PRIVATE -O0)
    set_source_files_properties(backend/baseline_set_test.cpp PROPERTIES COMPILE_OPTIONS -march=x86-64)
endif()

# Unoptimised, so that the linker has the most functions to merge.
isotach_add_test(sources_host host backend/plain_source_test.cpp backend/reproducible_source_test.cpp)
target_compile_options(sources_host PRIVATE -O0)
set_source_files_properties(backend/reproducible_source_test.cpp PROPERTIES COMPILE_DEFINITIONS ISOTACH_REPRODUCIBLE)

if(ISOTACH_HAS_CUDA)
    isotach_add_test(other_device_cuda cuda backend/other_device_test.cu)
    target_link_options(other_device_cuda PRIVATE
        $<HOST_LINK:LINKER:--wrap=cudaGetDeviceCount> $<HOST_LINK:LINKER:--wrap=cudaPointerGetAttributes>)
endif()

add_subdirectory(distributed)
add_subdirectory(scale)
add_subdirectory(netcdf)
add_subdirectory(profile)
add_subdirectory(graph)
add_subdirectory(reproducible)
add_subdirectory(tuning)
if(ISOTACH_HAS_CUDA)
    add_subdirectory(select)
endif()
add_subdirectory(interop)
add_subdirectory(fortran)
add_subdirectory(python)
add_subdirectory(release)
add_subdirectory(compile_fail)
add_subdirectory(packaging)
